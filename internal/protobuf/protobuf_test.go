package protobuf

import (
	"slices"
	"testing"
)

func TestFieldsComeBackAsWritten(t *testing.T) {
	m := Message{}.Int(1, 150).Text(2, "hi").Float(3, 1.5).Double(4, -2.25).Bytes(5, []byte{3, 0x8e, 2}).Int(6, -1)
	if want := []byte{8, 0x96, 1, 0x12, 2, 'h', 'i'}; !slices.Equal(m[:len(want)], want) {
		t.Fatalf("starts with % x", m)
	}
	var f []Field
	for field, err := range m.Fields() {
		if err != nil {
			t.Fatal(err)
		}
		f = append(f, field)
	}
	packed, _ := f[4].AppendInts(nil)
	if f[0].Int() != 150 || string(f[1].Bytes) != "hi" || f[2].Float() != 1.5 || f[3].Double() != -2.25 ||
		!slices.Equal(packed, []int64{3, 270}) || f[5].Int() != -1 || f[5].Number != 6 {
		t.Errorf("read %+v", f)
	}
	var last error
	for _, err := range m[:len(m)-1].Fields() {
		last = err
	}
	if last == nil {
		t.Error("a cut message was accepted")
	}
}
