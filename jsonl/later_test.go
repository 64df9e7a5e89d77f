package jsonl

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestRecordsKeepTheirOrderHoweverTheyAreWritten(t *testing.T) {
	source, err := OpenStream("input", strings.NewReader(`{"copied":true}`))
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	random := rand.New(rand.NewPCG(3, 4))
	var got, want strings.Builder
	w := NewWriter(&got)
	for n := range 20_000 {
		switch random.IntN(200) {
		case 0:
			w.Copy(source, Span{Len: int32(len(`{"copied":true}`))})
			want.WriteString("{\"copied\":true}\n")
			continue
		case 1:
			w.Record(Encode(n))
		case 2, 3:
			const spaced = `{"as": "<stored>"}`
			w.Later(0, func() Value { return Value{raw: spaced} })
			want.WriteString(spaced + "\n")
			continue
		case 4:
			w.EncodeLater(0, "<&>")
			want.WriteString("\"<&>\"\n")
			continue
		default:
			w.EncodeLater(random.IntN(bufferSize/4), n)
		}
		fmt.Fprintln(&want, n)
	}
	if err := w.Flush(); err != nil || got.String() != want.String() {
		t.Errorf("wrote %d bytes that differ from the %d expected: %v", got.Len(), want.Len(), err)
	}
}
