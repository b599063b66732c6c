package declared

import (
	"strings"
	"testing"
)

var sources = []struct{ path, source, declared, not string }{
	{"a.go", `package policy
// func commented() {}
const (
	First = iota
	Second
)
type Zone struct{ field int }
var text = ` + "`\nfunc raw() {}\\`" + `
func Compose[T any](ls []T) bool { return called(ls) }
func (z *Zone) Floor() Result {
	if check(z) {
		other(func() {})
	}
	for _, x := range each(z) {
	}
	t.Run("sub", nil)
	log("logged")
}
func Free() (int, error) { _ = '"'; return 0, nil }
func Last() {}
`, "Compose Zone Floor Zone.Floor (*Zone).Floor Second text policy.Compose sub Last", "commented raw called check other each logged Compos Result Other.Floor Zone.Free bool"},
	{"a.rs", `use other::imported;
/* /* nested */ fn hidden() {} */
const S: &str = r#"" fn raw() {} "#;
impl<'a> Layer<'a> {
    pub fn admits(&'a self) -> bool { match probe(self) { Some(x) => helper(x), None => false } }
}
impl Other
where
    Other: Sized,
{
    fn own() {}
}
mod tests {
    #[test]
    fn composes() { let local = 1; }
}
pub struct Unit;
macro_rules! make { () => {} }
`, "admits Layer::admits Other::own tests::composes S Unit make", "imported hidden raw probe helper Some Layer::own Other::admits Layer compose"},
	{"a.py", `from x import imported
LIMIT = 3
class Zone:
    """
    def documented(): pass
    """
    async def floor(self):  # def commented
        return used('def quoted')
def free(): pass
`, "LIMIT Zone Zone.floor Zone::floor free", "imported documented commented used quoted Zone.free"},
	{"a.ts", `import { type Imported } from "x";
export const arrow = () => used();
export class Zone {
  floor(a: number): boolean { if (check(a)) { return true } }
}
describe('zones', () => { it("floors", function () {}) });
pattern.test("probed");
`, "arrow Zone.floor floors zones", "Imported used check if probed describe"},
	{"a.cpp", `int prototype(int);
static const Used *pointer;
struct Zone
{
public:
  bool floor(int a) const { return called(a); }
};
std::vector<int> Zone::outside(int a)
{
  while (busy(a)) { }
}
TEST(Suite, Floors) { }
`, "Zone Zone::floor Zone::outside Floors Suite.Floors", "prototype called busy Used Other::outside"},
	{"A.java", "class A {\n  public static List<X> make(int n) throws Oops {\n    return new Made(n) { };\n  }\n}", "A A.make A#make", "Made Oops List"},
	{"A.lean", "namespace Ns\n/-- def documented -/\ndef Zone.floor' (x : Nat) := used x\ntheorem sound? : True := trivial", "Zone.floor' Ns.sound?", "floor documented used Zone sound"},
	{"a.hs", "import Data.List\n-- gone x = x\nfloor' :: Int\ncompose a b = used a", "floor' compose", "gone used import Data"},
	{"a.clj", "; (defn gone [])\n(defn to-list [x] (used x))", "to-list", "gone list used"},
	{"a.unknown", "# def gone\nproc kept {}\n-- fn lost", "kept", "gone lost"},
}

func TestIn(t *testing.T) {
	for _, c := range sources {
		for want, items := range map[bool]string{true: c.declared, false: c.not} {
			for item := range strings.FieldsSeq(items) {
				if got := In(c.path, c.source, item); got != want {
					t.Errorf("%s declares %s: got %v", c.path, item, got)
				}
			}
		}
	}
}

func FuzzIn(f *testing.F) {
	for _, c := range sources {
		f.Add(c.path, c.source, "Zone.floor")
	}
	f.Add("", "Zone\n  def floor", "Zone.floor")
	f.Fuzz(func(t *testing.T, path, source, item string) {
		if In(path, source, item) && !strings.ContainsAny(item, ".:#(*)") && !strings.Contains(source, item) {
			t.Errorf("found %q, which is not there", item)
		}
	})
}
