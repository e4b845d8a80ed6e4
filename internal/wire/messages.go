package wire

import "reflect"

// Messages returns an empty message of each type.
func Messages() (all []Message) {
	for _, t := range types {
		if t.message != nil {
			all = append(all, reflect.New(reflect.TypeOf(t.message).Elem()).Interface().(Message))
		}
	}
	return all
}
