package direct_test

import (
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/transport/direct"
	"github.com/orrery/orrery/transport/native"
)

func ExampleConnector() {
	const server = "https://play.example.com"
	var config client.Config // with the game, and the player's token
	config.Connector = direct.Connector(server, native.Options{})

	session := client.Connect(config, native.Dialer(server, native.Options{}))
	defer session.Close()
}
