// Echo is the node in the tests of transport/browser. It serves the folder
// named by its argument, and sends back every packet except the commands in
// serve. Under /dead-udp it offers a UDP port where nothing answers.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	"github.com/orrery/orrery/internal/links"
	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
)

// farewells counts the "farewell" packets from all links.
var farewells atomic.Int32

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: echo DIR")
	}
	listener, err := links.Listen(links.Options{Addr: "127.0.0.1:0", Accept: serve})
	if err != nil {
		log.Fatal(err)
	}
	silent, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		log.Fatal(err)
	}

	mux := http.NewServeMux()
	listener.Mount(mux)
	mux.Handle("GET /", http.FileServer(http.Dir(os.Args[1])))
	mux.HandleFunc("GET /farewells", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, farewells.Load()) })
	mux.Handle("GET /dead-udp/", http.StripPrefix("/dead-udp", mux))
	mux.HandleFunc("GET /dead-udp"+framed.OfferPath, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(framed.Offer{
			Version:           framed.Version,
			UDPPort:           silent.LocalAddr().(*net.UDPAddr).Port,
			CertificateHashes: []string{strings.Repeat("00", 32)},
		})
	})
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener.TCP(), mux))
}

func serve(link transport.Link, _ net.Addr) {
	defer link.Close()
	for {
		p, err := link.Receive()
		if err != nil {
			return
		}
		switch string(p.Data) {
		case "farewell":
			farewells.Add(1)
		case "dismiss me":
			_ = link.Send(transport.Packet{Data: []byte("dismissed"), Reliable: true})
			return
		default:
			_ = link.Send(p) // a failure shows at the next Receive
		}
	}
}
