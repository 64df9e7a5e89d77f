package jsonl_test

import (
	"fmt"
	"log"
	"strings"

	"sess/jsonl"
)

func ExampleReader() {
	f, err := jsonl.OpenStream("log", strings.NewReader(`{"n":1}{"n":2}`+"\n"+`{"n":`))
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	r := jsonl.NewReader(f, jsonl.Mark{})
	defer r.Close()
	for r.Next() {
		if rec := r.Record(); rec.Flaws&jsonl.Junk != 0 {
			fmt.Println("line", rec.Line, rec.Cause)
		} else {
			fmt.Println("line", rec.Line, "n is", rec.Get("n").Int())
		}
	}
	// Output:
	// line 1 n is 1
	// line 1 n is 2
	// line 2 the record is cut short
}

func ExampleSet() {
	v, _ := jsonl.Parse(`{"big":12345678901234567890,"id":"a"}`)
	fmt.Println(jsonl.Set(v, "b", "id").Raw())
	// Output: {"big":12345678901234567890,"id":"b"}
}
