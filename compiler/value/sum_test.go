package value

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestSumIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	amounts := []string{"", "0.01", "-12.50", "999999999999999.99", "-99999999999999.99", "12345678901234567890123.45"}
	var sum Sum
	want := new(big.Rat)
	for i := range 2000 {
		// The long amount comes late, so that the short ones overflow first.
		amount := amounts[random.IntN(len(amounts)-1+i/1500)]
		sum.Add(amount)
		if exact, ok := new(big.Rat).SetString(amount); ok {
			want.Add(want, exact)
		}
		if got := sum.Text(2); got != want.FloatString(2) {
			t.Fatalf("after %d amounts: got %s, want %s", i+1, got, want.FloatString(2))
		}
	}
	rest := sum
	rest.AddSum(sum, -1)
	if rest.Text(2) != "0.00" || sum.Text(2) != want.FloatString(2) {
		t.Errorf("taking the sum from its copy left %s and %s", rest.Text(2), sum.Text(2))
	}
}
