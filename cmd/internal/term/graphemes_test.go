package term

import (
	"math/rand/v2"
	"testing"

	"github.com/rivo/uniseg"
)

func TestWidthAgreesWithTheSlowSearch(t *testing.T) {
	pieces := []string{"a", "1", " ", "\t", "\r", "\n", "é", "\u0301", "世", "👩", "\u200d", "\ufe0f", "\u20e3", "🇩", "🇪", "\u0600", "\xff"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		text := ""
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		if got, want := Width(text), uniseg.StringWidth(text); got != want {
			t.Fatalf("%+q is %d columns wide, not %d", text, want, got)
		}
	}
}
