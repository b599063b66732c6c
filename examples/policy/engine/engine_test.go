package engine

import "testing"

var payroll = Row{Tenant: "acme", Level: 2, Tags: []string{"personal"}}

func TestEveryLayerMustAdmit(t *testing.T) {
	layers := []Layer{TenantIs("acme"), LevelAtMost(2), WithoutTag("legal")}
	if !Admits(layers, payroll) {
		t.Error("a row that each layer admits is hidden")
	}
	for i, refusing := range []Layer{TenantIs("other"), LevelAtMost(1), WithoutTag("personal")} {
		narrowed := append(append(layers[:i:i], refusing), layers[i:]...)
		if Admits(narrowed, payroll) {
			t.Errorf("the row passed a refusing layer at position %d", i)
		}
	}
}

func TestReadsFollowTheLayersInForce(t *testing.T) {
	var session Session
	if !session.Read(payroll) {
		t.Error("a session without layers hides a row")
	}
	session.Narrow(LevelAtMost(1))
	session.Narrow(TenantIs("acme"))
	if session.Read(payroll) {
		t.Error("a later layer undid an earlier one")
	}
}

func TestFloorNeverDowngrades(t *testing.T) {
	left := UnderFloor(AllowSet{{1}, {2, 5}}, AllowSet{{1, 3}, {2}, {3}})
	for zone, want := range map[Zone]bool{{1, 3}: true, {2, 5}: true, {1, 4}: false, {2, 6}: false, {3, 0}: false} {
		if got := left.Allows(zone); got != want {
			t.Errorf("zone %v: allowed = %t, want %t", zone, got, want)
		}
	}
}

func TestSitesNeverAddUpToAWildcard(t *testing.T) {
	region, sites := AllowSet{{1}}, AllowSet{{1, 0}, {1, 1}}
	if !region.Includes(sites) {
		t.Error("a region does not include its sites")
	}
	if sites.Includes(region) {
		t.Error("two sites include their whole region")
	}
}
