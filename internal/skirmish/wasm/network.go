//go:build js && wasm

package main

import (
	"syscall/js"
	"time"

	"github.com/orrery/orrery/client"
)

// networkMessage is for web/play/network.js.
func networkMessage(n client.Network) object {
	classes := []any{}
	for _, c := range n.Classes {
		classes = append(classes, object{"name": c.Class, "rate": c.BytesPerSecond})
	}
	return object{
		"type": "network", "hosting": n.Hosting, "direct": n.Direct,
		"roundTrip": n.RoundTrip.Milliseconds(), "loss": 100 * n.Loss, "playoutDelay": n.PlayoutDelay.Milliseconds(),
		"corrections": n.Corrections, "sent": n.Sent, "received": n.Received, "classes": classes,
	}
}

func impairment(order js.Value) client.Impairment {
	millis := func(key string) time.Duration { return time.Duration(order.Get(key).Int()) * time.Millisecond }
	return client.Impairment{Delay: millis("delay"), Jitter: millis("jitter"), Loss: order.Get("loss").Float() / 100, InputLatency: millis("inputLatency")}
}
