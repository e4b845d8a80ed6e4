package cli

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/internal/page"
	"github.com/orrery/orrery/internal/service/audits"
	"github.com/orrery/orrery/internal/skirmish/demo/show"
)

func demoCommand(game client.Game, worker *audits.Worker) *cobra.Command {
	options := show.Options{Game: game, Worker: worker}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve the built-in game with bots, and print the URL to play at",
		Long: `Serves the built-in game until it is interrupted, and keeps nothing afterwards.
It is a destination of five bubbles, with a story mission, a patrol and a raid.
Bots join your fireteam, always leaving a seat for a friend, and others roam the
public bubbles as strangers. A button on the page cuts the host off, to show the
mission going on without them. The bots accept friend requests and are on the
leaderboards. Each run prints a new key to the operator's console.`,
		Example: "  orrery demo\n  orrery demo --listen 127.0.0.1:8000",
		Args:    cobra.NoArgs,
		Hidden:  !isStock(game),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !isStock(game) {
				return errors.New("the demo runs on the stock game, and this program has a game of its own")
			}
			if !page.Embedded() {
				fmt.Fprintln(cmd.ErrOrStderr(), "Building the game for the browser. Only the first time is slow.")
			}
			if err := page.Build(cmd.Context()); err != nil {
				return err
			}
			options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
			options.Ready = func(url, adminKey string) {
				fmt.Fprintf(cmd.OutOrStdout(), "Play at %s\nThe operator's console is at %[1]s/console and its key is %s\n", url, adminKey)
			}
			return show.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().StringVar(&options.Listen, "listen", node.DefaultListen, "the `address` to listen on, for TCP and UDP")
	return cmd
}
