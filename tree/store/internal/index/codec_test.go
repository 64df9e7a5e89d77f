package index

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"sess/tree"
)

// notStored lists the fields that the codec leaves out on purpose. Any other field must come back.
var notStored = []string{
	"record.info.Superseded", // follows from other files, so each listing works it out
	"record.info.Renamed",    // comes from a registry, as above
	"record.seen",            // is about this run
	"record.detail.data",     // written after the rows
	"record.detail.off",      // follows from the sizes of the details before it
	"scan.Info",              // stored in the row
	"scan.Resumable",         // shown by there being a state at all
	"scan.Decoder",           // stored as JSON; the test supplies one
	"scan.Usage[0].Restated", // read only from a loaded message
	"scan.Usage[1].Restated",
}

// eachField visits every number, string and flag below v, private ones too. It gives empty lists two elements.
func eachField(v reflect.Value, path string, visit func(path string, v reflect.Value)) {
	v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
	switch {
	case slices.Contains(notStored, path):
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		eachField(v.Elem(), path, visit)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			// A scan's private fields serve one pass.
			if field := v.Type().Field(i); field.IsExported() || path != "scan" {
				eachField(v.Field(i), path+"."+field.Name, visit)
			}
		}
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		}
		for i := range v.Len() {
			eachField(v.Index(i), fmt.Sprintf("%s[%d]", path, i), visit)
		}
	default:
		visit(path, v)
	}
}

// roundTrip gives each field of a T a value of its own, and checks that all come back.
func roundTrip[T any](t *testing.T, name string, trip func(*T) *T) {
	sent := new(T)
	want := map[string]any{}
	eachField(reflect.ValueOf(sent).Elem(), name, func(path string, v reflect.Value) {
		n := len(want) + 1
		switch {
		case v.Kind() == reflect.String:
			v.SetString(path)
		case v.Kind() == reflect.Bool:
			v.SetBool(true)
		case v.CanInt():
			v.SetInt(int64(n) << (v.Type().Bits() - 9))
		case v.CanUint():
			v.SetUint(uint64(n) << (v.Type().Bits() - 8))
		case v.CanFloat():
			v.SetFloat(float64(n) / 3)
		default:
			t.Fatalf("%s: teach this test to fill a %s", path, v.Kind())
		}
		want[path] = v.Interface()
	})
	eachField(reflect.ValueOf(trip(sent)).Elem(), name, func(path string, v reflect.Value) {
		if v.Interface() != want[path] {
			t.Errorf("%s came back as %v, not %v: encode it, or list it in notStored", path, v, want[path])
		}
	})
}

func TestEveryFieldOfARowComesBack(t *testing.T) {
	roundTrip(t, "record", func(r *record) *record {
		back := decodeRows(encodeRows([]*record{r}))[r.info.Path]
		if back == nil {
			t.Fatal("the row is lost")
		}
		return back
	})
}

type decoderState struct {
	tree.Decoder `json:"-"`
	Leaf         string
}

func TestEveryFieldOfAScanAndItsUsageComesBack(t *testing.T) {
	roundTrip(t, "scan", func(sc *tree.Scan) *tree.Scan {
		sc.Resumable = true
		sc.Decoder = &decoderState{Leaf: "leaf"}
		encoded := encodeDetail(sc)
		split := encoded.sizes[usagePart]
		usage, whole := decodeUsage(encoded.data[:split], nil)
		state := new(decoderState)
		back := &tree.Scan{Usage: usage, Decoder: state}
		if !whole || !decodeState(encoded.data[split:], back) || state.Leaf != "leaf" {
			t.Fatal("the detail cannot be read")
		}
		return back
	})
}
