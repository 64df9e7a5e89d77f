package tree_test

import (
	"fmt"
	"log"

	"sess/tree"
	"sess/tree/agents"
)

func ExampleSession_Fork() {
	s, err := tree.Open("../testdata/samples/pi/branched.jsonl", agents.All, tree.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	at, _ := s.Select("diagnosed")
	draft, _, _ := s.Fork(at, false)

	// Preview reads the plan back; package store would write it.
	fork, _ := draft.Preview(tree.LoadOptions{})
	for m, err := range fork.Format.Replay(fork, fork.Head) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", m.Role, m.Join(""))
	}
	// Output:
	// user: Why is the café total wrong?
	// assistant: Reading the cart.
	// toolResult: total = price * count
	// assistant: Tax is missing.
}
