//go:build js && wasm

package browser

import (
	"context"
	"errors"
	"syscall/js"
)

type object = map[string]any

var uint8Array = js.Global().Get("Uint8Array")

// await waits for a promise. Its callbacks are released when the promise
// settles, even if ctx has ended by then.
func await(ctx context.Context, promise js.Value) (js.Value, error) {
	var (
		value               js.Value
		err                 error
		fulfilled, rejected js.Func
		settled             = make(chan struct{})
	)
	callback := func(keep func(js.Value)) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			keep(args[0])
			fulfilled.Release()
			rejected.Release()
			close(settled)
			return nil
		})
	}
	fulfilled = callback(func(v js.Value) { value = v })
	rejected = callback(func(reason js.Value) { err = asError(reason) })
	promise.Call("then", fulfilled, rejected)
	select {
	case <-settled:
		return value, err
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}

// construct is JavaScript's new, with an error in place of an exception.
func construct(class string, args ...any) (v js.Value, err error) {
	constructor := js.Global().Get(class)
	if constructor.Type() != js.TypeFunction {
		return v, errors.New("this page has no " + class)
	}
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = asError(thrown.Value)
		default:
			panic(thrown)
		}
	}()
	return constructor.New(args...), nil
}

func asError(reason js.Value) error {
	return errors.New(js.Global().Call("String", reason).String())
}

// integer is zero for anything but a number.
func integer(v js.Value) int {
	if v.Type() != js.TypeNumber {
		return 0
	}
	return v.Int()
}

func toJS(b []byte) js.Value {
	array := uint8Array.New(len(b))
	js.CopyBytesToJS(array, b)
	return array
}

func toGo(array js.Value) []byte {
	b := make([]byte, array.Length())
	js.CopyBytesToGo(b, array)
	return b
}
