package nav_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/alloctest"
	"github.com/orrery/orrery/sim/nav"
)

func FuzzReadOBJ(f *testing.F) {
	f.Add([]byte("v 0 0 0\nv 0 0 4\nv 4 0 4\nv 2 0.2 2\nv 4 0 0 1\nvn 0 1 0\no floor # concave\nf 1 2/1 3//1 4 -1\n"))
	f.Add([]byte("\ufeffv -3 0 -3\r\nv -3 0 3\rv 3 1e0 \\\n 3\nv 0 3 0\nv 3 0 -3\nf 1 2 3\nf 1 3 5\nf 1 4 3\n"))
	f.Fuzz(func(t *testing.T, file []byte) {
		var g nav.Geometry
		var err error
		alloctest.AtMost(t, 1<<20+500*len(file), func() { g, err = nav.ReadOBJ("a.obj", bytes.NewReader(file)) })
		if err != nil {
			return
		}
		small := true
		for _, triangle := range g.Triangles {
			for _, corner := range triangle {
				_ = g.Vertices[corner]
			}
		}
		for _, v := range g.Vertices {
			small = small && max(v.X.Abs(), v.Y.Abs()) < 8*fixed.One
		}
		if !small { // and so slow to bake
			return
		}
		if _, err := nav.BakeGeometry(g, person()); err != nil && strings.Contains(err.Error(), "polygon") {
			t.Fatal("the bake made a mesh that is not sound: ", err)
		}
	})
}

func TestCountlessStoreysAreRefused(t *testing.T) {
	var g nav.Geometry
	for z := range 300 {
		slab(&g, 0, 1, 1, float64(z), float64(z))
	}
	if _, err := nav.BakeGeometry(g, person()); err == nil || !strings.Contains(err.Error(), "triangle 512: the geometry has too many layers") {
		t.Errorf("got %v", err)
	}
}
