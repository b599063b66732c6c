// Command decider puts the policy engine behind the line protocol of
// `formal differential`. It builds natively and for WASI.
package main

import (
	"formal/examples/internal/jsonline"
	"formal/examples/policy/engine"
)

func main() { jsonline.Serve(decide) }

func decide(c any) (any, bool) {
	allowSet := func(name string) (engine.AllowSet, bool) { return jsonline.List(jsonline.Field(c, name), pattern) }
	switch jsonline.Field(c, "op") {
	case "filter":
		layers, layersOK := jsonline.List(jsonline.Field(c, "layers"), layer)
		r, rowOK := row(jsonline.Field(c, "row"))
		return map[string]bool{"admitted": layersOK && engine.Admits(layers, r)}, layersOK && rowOK
	case "session":
		return session(jsonline.Field(c, "requests"))
	case "allows":
		set, setOK := allowSet("set")
		z, zoneOK := zone(jsonline.Field(c, "zone"))
		return map[string]bool{"allowed": set.Allows(z)}, setOK && zoneOK
	case "place":
		floor, floorOK := allowSet("floor")
		requested, requestedOK := allowSet("requested")
		z, zoneOK := zone(jsonline.Field(c, "zone"))
		return map[string]bool{"allowed": engine.UnderFloor(floor, requested).Allows(z)}, floorOK && requestedOK && zoneOK
	case "includes":
		outer, outerOK := allowSet("outer")
		inner, innerOK := allowSet("inner")
		return map[string]bool{"included": outer.Includes(inner)}, outerOK && innerOK
	}
	return nil, false
}

// session returns the tenants of the rows that were handed out.
func session(value any) (any, bool) {
	requests, ok := value.([]any)
	var s engine.Session
	delivered := []string{}
	for _, request := range requests {
		if l, ok := layer(jsonline.Field(request, "narrow")); ok {
			s.Narrow(l)
		} else if r, ok := row(jsonline.Field(request, "read")); !ok {
			return nil, false
		} else if s.Read(r) {
			delivered = append(delivered, r.Tenant)
		}
	}
	return map[string][]string{"delivered": delivered}, ok
}

func row(value any) (engine.Row, bool) {
	tenant, tenantOK := jsonline.String(jsonline.Field(value, "tenant"))
	level, levelOK := jsonline.Uint(jsonline.Field(value, "level"))
	tags, tagsOK := jsonline.List(jsonline.Field(value, "tags"), jsonline.String)
	return engine.Row{Tenant: tenant, Level: level, Tags: tags}, tenantOK && levelOK && tagsOK
}

func layer(value any) (engine.Layer, bool) {
	switch jsonline.Field(value, "keep") {
	case "tenant":
		tenant, ok := jsonline.String(jsonline.Field(value, "tenant"))
		return engine.TenantIs(tenant), ok
	case "up-to":
		level, ok := jsonline.Uint(jsonline.Field(value, "level"))
		return engine.LevelAtMost(level), ok
	case "untagged":
		tag, ok := jsonline.String(jsonline.Field(value, "tag"))
		return engine.WithoutTag(tag), ok
	}
	return nil, false
}

func pattern(value any) (engine.Pattern, bool) {
	components, ok := jsonline.List(value, jsonline.Uint)
	return components, ok && len(components) <= len(engine.Zone{})
}

func zone(value any) (z engine.Zone, ok bool) {
	components, ok := pattern(value)
	return z, ok && copy(z[:], components) == len(z)
}
