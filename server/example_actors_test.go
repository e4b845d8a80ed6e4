package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/server"
)

// Grant adds coins to a wallet, or takes them away. The answer is the balance.
type Grant struct{ Coins int }

// Lend is a Grant that is taken back later.
type Lend struct {
	Coins int
	For   time.Duration
}

var ErrTooPoor = errors.New("not enough coins")

var wallets = actor.Kind{
	Name: "wallet", Durable: true, Messages: []any{Grant{}, Lend{}},
	New: func(string) actor.Actor { return &wallet{} },
}

type wallet struct{ coins, owed int }

func (w *wallet) Start(_ *actor.Turn, journal [][]byte) (err error) {
	if len(journal) > 0 {
		_, err = fmt.Sscan(string(journal[0]), &w.coins, &w.owed)
	}
	return err
}

func (w *wallet) Receive(t *actor.Turn, from actor.ID, message any) {
	switch m := message.(type) {
	case actor.Observe:
		t.Send(from, w.coins)
	case Grant:
		if w.coins+m.Coins < 0 {
			t.Send(from, ErrTooPoor)
			return
		}
		w.change(t, m.Coins, 0)
		t.Send(from, w.coins)
	case Lend:
		w.change(t, m.Coins, m.Coins)
		t.SetTimer("repay", t.Now.Add(m.For))
	case actor.Timer:
		w.change(t, -w.owed, -w.owed)
	}
}

func (w *wallet) change(t *actor.Turn, coins, owed int) {
	w.coins, w.owed = w.coins+coins, w.owed+owed
	t.Rewrite(fmt.Append(nil, w.coins, w.owed))
	t.Notify(w.coins)
}

func (w *wallet) Wake(*actor.Turn) {}

func startBank() (node *server.Server, stop func()) {
	data, _ := os.MkdirTemp("", "orrery")
	node, err := server.Start(context.Background(), server.Config{
		Game: os.DirFS("testdata/game"), Data: data, Listen: "127.0.0.1:0", Kinds: []actor.Kind{wallets},
	})
	if err != nil {
		log.Panic(err)
	}
	return node, func() {
		_ = node.Close()
		_ = os.RemoveAll(data)
	}
}

func ExampleServer_Request() {
	node, stop := startBank()
	defer stop()
	ctx, ada := context.Background(), actor.ID{Kind: "wallet", Key: "ada"}

	order := actor.Request{ID: "order-7", Message: Grant{100}, Timeout: time.Second, Retries: 3}
	fmt.Println(node.Request(ctx, ada, order))
	fmt.Println(node.Request(ctx, ada, order)) // the shop sends it twice

	_, err := node.Call(ctx, ada, Grant{-500})
	fmt.Println(errors.Is(err, ErrTooPoor), err)
	// Output:
	// 100 <nil>
	// 100 <nil>
	// true calling wallet/ada: not enough coins
}

func ExampleServer_Observe() {
	node, stop := startBank()
	defer stop()
	ada := actor.ID{Kind: "wallet", Key: "ada"}

	notices := 0
	for coins, err := range node.Observe(context.Background(), ada) {
		fmt.Println(coins, err)
		if notices++; notices == 1 {
			_ = node.Send(ada, Lend{Coins: 50, For: 10 * time.Millisecond})
		} else if notices == 3 {
			break
		}
	}
	// Output:
	// 0 <nil>
	// 50 <nil>
	// 0 <nil>
}

func ExampleServer_Handle() {
	node, stop := startBank()
	defer stop()

	node.Handle("GET /wallets/{owner}", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		coins, err := node.Call(r.Context(), actor.ID{Kind: "wallet", Key: r.PathValue("owner")}, Grant{})
		if err != nil {
			http.Error(w, "try again", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, strconv.Itoa(coins.(int))+" coins")
	}))

	if response, err := http.Get(node.URL() + "/wallets/ada"); err == nil {
		defer response.Body.Close()
		_, _ = io.Copy(os.Stdout, response.Body)
	}
	// Output: 0 coins
}
