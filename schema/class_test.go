package schema_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/bitstream"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/schema"
)

func dumpClass(out *strings.Builder, t *schema.Table) {
	if t.Base != nil {
		fmt.Fprintf(out, "  extends %s\n", t.Base.Name)
	}
	for _, f := range t.Fields {
		if f.Target != nil {
			fmt.Fprintf(out, "  %s refers to %s\n", f.Name, f.Target.Name)
		}
		if f.Tolerance != 0 || f.Break {
			fmt.Fprintf(out, "  %s within=%d break=%v\n", f.Name, f.Tolerance, f.Break)
		}
	}
	for i, set := range t.Datasets {
		if len(t.Datasets) > 1 {
			fmt.Fprintf(out, "  dataset %d %q reliable=%v priority=%d audience=%d fields=%v %q\n", i, set.Name, set.Reliable, set.Priority, set.Audience, set.Fields, set.Doc)
		}
	}
	for _, call := range t.Calls {
		fmt.Fprintf(out, "  call %s master=%v %q: ", call.Name, call.ToMaster, call.Doc)
		dumpTable(out, call.Params)
	}
}

func TestIs(t *testing.T) {
	base := schema.MustParse("base", "class A {} class B extends A {}")
	s := schema.MustParse("game", "class C extends B {} class D extends A {}", base)
	var got []string
	for _, class := range s.Classes {
		for _, other := range s.Classes {
			if class.Is(other) {
				got = append(got, class.Name+other.Name)
			}
		}
	}
	if want := "AA BA BB CA CB CC DA DD"; strings.Join(got, " ") != want || s.Classes[0].Is(nil) {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestADatasetPacksOnlyItsOwnFields(t *testing.T) {
	class := schema.MustParse("game", "class A { a: count = 1, dataset hand owner { card: count = 2 } b: count = 3 }").Classes[0]
	for i, want := range [][3]int64{{1, 0, 3}, {0, 2, 0}} {
		var w bitstream.Writer
		var r bitstream.Reader
		codec, rec := pack.Of(&class.Datasets[i]), make([]byte, class.Size)
		codec.Write(&w, class.New())
		r.Reset(w.Bytes())
		if err := codec.Read(&r, rec); err != nil || r.Finish() != nil {
			t.Fatal(err, r.Err())
		}
		if got := [3]int64{class.Fields[0].Get(rec), class.Fields[1].Get(rec), class.Fields[2].Get(rec)}; got != want {
			t.Errorf("dataset %d carries %v, want %v", i, got, want)
		}
	}
}

func TestHashFollowsClasses(t *testing.T) {
	const src = "class A {} class B extends A { dataset d {x: angle(8), r: ref(A)} call c(n: id) to master }"
	for change, same := range map[[2]string]bool{
		{"d {", "d priority 2 {"}: true, {"(8)", "(8) within 0.1 break"}: true, {"class A", "version 2; class A"}: true,
		{" extends A", ""}: false, {"d {", "d reliable {"}: false, {"d {", "d team {"}: false, {"ref(A)", "ref(B)"}: false,
		{"master", "duplicas"}: false, {"n: id", "n: ref"}: false, {", r: ref(A)}", "} r: ref(A);"}: false,
	} {
		changed := schema.MustParse("new", strings.Replace(src, change[0], change[1], 1))
		if (changed.Hash() == schema.MustParse("old", src).Hash()) != same {
			t.Errorf("%q: same hash is %v", change, !same)
		}
	}
}

// Inheritance lets a small file ask for large tables.
func TestMemoryLimit(t *testing.T) {
	base := "class Base {" + many(schema.MaxFields, "f%d: bool") + many(schema.MaxDatasets-1, "dataset d%d {}") + many(schema.MaxFields, "call c%d() to master") + "}"
	_, err := schema.Parse("f", []byte(base+many(1000, "class C%d extends Base {}")))
	mistake, ok := errors.AsType[*schema.Error](err)
	if !ok || !strings.Contains(mistake.Cause, "over the limit of 64 MiB") {
		t.Fatalf("got %v", err)
	}

	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	largest := schema.MustParse("f", base+many(mistake.Line-1-strings.Count(base, "\n"), "class C%d extends Base {}"))
	runtime.GC()
	runtime.ReadMemStats(&after)
	if used := after.HeapAlloc - before.HeapAlloc; used > schema.MaxMemory || used < schema.MaxMemory/2 {
		t.Errorf("the %d classes that are allowed take %d bytes", len(largest.Classes), used)
	}
	runtime.KeepAlive(largest)
}
