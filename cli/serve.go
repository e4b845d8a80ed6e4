package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/check"
	"github.com/orrery/orrery/internal/heap"
	"github.com/orrery/orrery/internal/node"
)

func serveCommand(game client.Game) *cobra.Command {
	options := node.Options{Schema: game.Schema, Page: isStock(game)}
	cmd := &cobra.Command{
		Use:   "serve DIR",
		Short: "Run a node for a game folder",
		Long: `Runs a node until it is interrupted. Missions that were running when it last
stopped, however it stopped, go on from where they were, on the files that they
began with.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Game, err = check.Load(args[0], game); err != nil {
				return err
			}
			heap.Tune()
			options.HostKey = cmp.Or(options.HostKey, os.Getenv(hostKeyVariable))
			options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			n, err := node.Start(cmd.Context(), options)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Serving %s at %s\n", options.Game.Name, n.URL())
			<-cmd.Context().Done()
			return n.Close()
		},
	}
	cmd.Flags().StringVar(&options.Listen, "listen", node.DefaultListen, "the `address` to listen on, for TCP and UDP")
	cmd.Flags().StringVar(&options.Data, "data", "orrery-data", "the `folder` for the database")
	cmd.Flags().StringVar(&options.HostKey, "host-key", "", "the `key` by which dedicated hosts sign in (default $"+hostKeyVariable+")")
	return cmd
}
