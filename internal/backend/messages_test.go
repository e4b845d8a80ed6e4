package backend_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/backend"
	"github.com/orrery/orrery/internal/codec"
)

func TestEveryMailTypeIsRegistered(t *testing.T) {
	files, _ := filepath.Glob("../mail/*.go")
	found := 0
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok || !spec.Name.IsExported() || spec.Assign.IsValid() {
				continue
			}
			if _, ok := spec.Type.(*ast.StructType); !ok {
				continue
			}
			found++
			if !slices.ContainsFunc(backend.Messages(), func(m any) bool { return reflect.TypeOf(m).String() == "mail."+spec.Name.Name }) {
				t.Errorf("mail.%s cannot cross between nodes: add it to backend.Messages", spec.Name)
			}
		}
	}
	if found == 0 {
		t.Error("package mail has no types")
	}
}

func TestEveryMessageCrossesWhole(t *testing.T) {
	registry, err := codec.New(backend.Messages()...)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, example := range backend.Messages() {
		for round := range 10 {
			pointer := reflect.New(reflect.Indirect(reflect.ValueOf(example)).Type())
			if round > 0 {
				fill(pointer.Elem(), random, 0)
			}
			for _, sent := range []any{pointer.Interface(), pointer.Elem().Interface()} {
				data, err := registry.Append(nil, sent)
				if err != nil {
					t.Fatal(err)
				}
				if got, err := registry.Decode(data); err != nil || !reflect.DeepEqual(got, sent) {
					t.Fatalf("sent %#v\ngot  %#v, %v", sent, got, err)
				}
			}
		}
	}
}

// fill gives every field a value.
func fill(v reflect.Value, random *rand.Rand, depth int) {
	part := func(t reflect.Type) reflect.Value {
		pointer := reflect.New(t)
		fill(pointer.Elem(), random, depth+1)
		return pointer
	}
	switch t := v.Type(); {
	case depth > 8:
	case t == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(random.Int64N(1<<33), random.Int64N(1e9)).UTC()))
	case v.CanInt():
		v.SetInt(int64(random.Uint64()))
	case v.CanUint():
		v.SetUint(random.Uint64())
	case v.CanFloat():
		v.SetFloat(random.NormFloat64())
	case t.Kind() == reflect.Bool:
		v.SetBool(true)
	case t.Kind() == reflect.String:
		v.SetString(strconv.Itoa(random.Int()))
	case t.Kind() == reflect.Pointer:
		v.Set(part(t.Elem()))
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(part(t.Key()).Elem(), part(t.Elem()).Elem())
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		if n := random.IntN(4); t.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(t, n, n))
		}
		for i := range v.Len() {
			v.Index(i).Set(part(t.Elem()).Elem())
		}
	case t.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), random, depth+1)
		}
	case t.Kind() == reflect.Interface:
		fitting := slices.DeleteFunc(backend.Messages(), func(m any) bool { return !reflect.TypeOf(m).Implements(t) })
		v.Set(part(reflect.Indirect(reflect.ValueOf(fitting[random.IntN(len(fitting))])).Type()))
	}
}
