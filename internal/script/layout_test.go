package script

import (
	"reflect"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestOverlayCheckNoticesAChange(t *testing.T) {
	type moved struct {
		_         int
		Metatable lua.LValue
	}
	type retyped struct{ Metatable any }
	for _, wrong := range []reflect.Type{reflect.TypeFor[moved](), reflect.TypeFor[retyped]()} {
		if overlays(wrong, reflect.TypeFor[lua.LTable](), map[reflect.Type]bool{}) == nil {
			t.Errorf("%v passes for a table", wrong)
		}
	}
}
