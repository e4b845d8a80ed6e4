package cli

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/internal/page"
	"github.com/orrery/orrery/internal/service/audits"
	"github.com/orrery/orrery/internal/workbench"
)

func devCommand(game client.Game, worker *audits.Worker) *cobra.Command {
	options := workbench.Options{Game: game, Worker: worker, Page: isStock(game)}
	cmd := &cobra.Command{
		Use:   "dev [DIR]",
		Short: "Serve a game folder as you edit it, with an inspector",
		Long: `Serves a game folder until it is interrupted, and keeps nothing afterwards.

Each save is checked. If it has no errors, the missions that are running go on
with the new files. If it has, the page shows them by file and line, and the
last good files stay in play.

The inspector shows each activity's sensors, its log and the line on which each
task waits. It scrubs back through the journal, and restarts from any point.
It answers only this machine, wherever the game is listening, and only once it
has been opened at the address that is printed, which has its key.`,
		Example: "  orrery dev mygame\n  orrery dev mygame --listen 0.0.0.0:7350   # friends on your network can play too",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Dir = append(args, ".")[0]
			given := cmp.Or(options.AdminKey, os.Getenv(adminKeyVariable))
			options.AdminKey, options.Report = cmp.Or(given, rand.Text()), cmd.ErrOrStderr()
			options.Ready = func(url string, hasPage bool, inspector string) {
				lead, key := "Connect your game to", "your admin key"
				if hasPage {
					lead = "Play at"
				}
				if given == "" {
					key = "the key " + options.AdminKey
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%s %s\nThe inspector is at %s\nThe operator's console is at %[2]s%[4]s and takes %s\n",
					lead, url, inspector, page.ConsolePath, key)
			}
			return workbench.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().StringVar(&options.Listen, "listen", node.DefaultListen, "the `address` to listen on, for TCP and UDP")
	cmd.Flags().StringVar(&options.AdminKey, "admin-key", "", "the `key` for the console (default $"+adminKeyVariable+", or a new one)")
	return cmd
}
