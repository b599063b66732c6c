// Command decider puts the policy engine behind the line protocol of
// `formal differential`. It builds natively and for WASI.
package main

import (
	"encoding/json"
	"strconv"

	"formal/examples/internal/jsonline"
	"formal/examples/policy/engine"
)

func main() { jsonline.Serve(decide) }

func decide(c *jsonline.Value) (string, bool) {
	allowSet := func(name string) (engine.AllowSet, bool) { return jsonline.List(c.Field(name), pattern) }
	switch c.Field("op").Word() {
	case "filter":
		layers, layersOK := jsonline.List(c.Field("layers"), layer)
		r, rowOK := row(c.Field("row"))
		return flag("admitted", engine.Admits(layers, r)), layersOK && rowOK
	case "session":
		return session(c.Field("requests"))
	case "allows":
		set, setOK := allowSet("set")
		z, zoneOK := zone(c.Field("zone"))
		return flag("allowed", set.Allows(z)), setOK && zoneOK
	case "place":
		floor, floorOK := allowSet("floor")
		requested, requestedOK := allowSet("requested")
		z, zoneOK := zone(c.Field("zone"))
		return flag("allowed", engine.UnderFloor(floor, requested).Allows(z)), floorOK && requestedOK && zoneOK
	case "includes":
		outer, outerOK := allowSet("outer")
		inner, innerOK := allowSet("inner")
		return flag("included", outer.Includes(inner)), outerOK && innerOK
	}
	return "", false
}

func flag(name string, value bool) string {
	return `{"` + name + `":` + strconv.FormatBool(value) + "}"
}

// session returns the tenants of the rows that were handed out.
func session(value *jsonline.Value) (string, bool) {
	var s engine.Session
	delivered := []string{}
	_, ok := jsonline.List(value, func(request *jsonline.Value) (_ struct{}, ok bool) {
		if l, ok := layer(request.Field("narrow")); ok {
			s.Narrow(l)
			return struct{}{}, true
		}
		r, ok := row(request.Field("read"))
		if ok && s.Read(r) {
			delivered = append(delivered, r.Tenant)
		}
		return struct{}{}, ok
	})
	tenants, err := json.Marshal(delivered)
	return `{"delivered":` + string(tenants) + "}", ok && err == nil
}

func row(value *jsonline.Value) (engine.Row, bool) {
	tenant, tenantOK := jsonline.String(value.Field("tenant"))
	level, levelOK := jsonline.Uint(value.Field("level"))
	tags, tagsOK := jsonline.List(value.Field("tags"), jsonline.String)
	return engine.Row{Tenant: tenant, Level: level, Tags: tags}, tenantOK && levelOK && tagsOK
}

func layer(value *jsonline.Value) (engine.Layer, bool) {
	switch value.Field("keep").Word() {
	case "tenant":
		tenant, ok := jsonline.String(value.Field("tenant"))
		return engine.TenantIs(tenant), ok
	case "up-to":
		level, ok := jsonline.Uint(value.Field("level"))
		return engine.LevelAtMost(level), ok
	case "untagged":
		tag, ok := jsonline.String(value.Field("tag"))
		return engine.WithoutTag(tag), ok
	}
	return nil, false
}

func pattern(value *jsonline.Value) (engine.Pattern, bool) {
	components, ok := jsonline.List(value, jsonline.Uint)
	return components, ok && len(components) <= len(engine.Zone{})
}

func zone(value *jsonline.Value) (z engine.Zone, ok bool) {
	components, ok := pattern(value)
	return z, ok && copy(z[:], components) == len(z)
}
