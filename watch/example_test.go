package watch_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"sess/tree/store"
	"sess/watch"
)

func ExampleRun() {
	dir, _ := os.MkdirTemp("", "example")
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	st := store.New(store.Options{Dir: dir, NoIndex: true})
	err := watch.Run(ctx, st, watch.Options{}, func(event watch.Event) error {
		if event.Kind == watch.Ready {
			return os.WriteFile(filepath.Join(dir, "s.jsonl"), []byte(`{"type":"session","version":3,"id":"s1"}`+"\n"), 0o600)
		}
		fmt.Println(event.Kind, event.Session.ID)
		stop()
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: created s1
}
