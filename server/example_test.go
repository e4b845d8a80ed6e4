package server_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/orrery/orrery/server"
)

func Example() {
	data, _ := os.MkdirTemp("", "orrery") // a real game keeps this folder
	defer os.RemoveAll(data)

	node, err := server.Start(context.Background(), server.Config{Game: os.DirFS("testdata/game"), Data: data, Listen: "127.0.0.1:0"})
	if err != nil {
		log.Panic(err)
	}
	defer node.Close()

	// Players connect to node.URL().
	if response, err := http.Get(node.URL() + "/healthz"); err == nil {
		defer response.Body.Close()
		fmt.Println(response.Status)
	}
	// Output: 200 OK
}
