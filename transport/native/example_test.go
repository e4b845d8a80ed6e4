package native_test

import (
	"context"
	"fmt"
	"log"

	"github.com/orrery/orrery/transport"
	"github.com/orrery/orrery/transport/native"
)

func ExampleDialer() {
	dial := native.Dialer("http://127.0.0.1:7350", native.Options{})
	link, err := dial(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer link.Close()

	fmt.Println("connected by", link.Protocol())
	if err := link.Send(transport.Packet{Data: []byte("hello"), Reliable: true}); err != nil {
		log.Print(err)
	}
}
