package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"studio/internal/account"
	"studio/internal/app"
	"studio/internal/config"
	"studio/internal/record"
)

// userCommand is the state of one `studio user` subcommand.
type userCommand struct {
	config   config.Config
	accounts *account.Service
	output   io.Writer
	name     string
	access   account.Access
}

func newUserCommand() *cobra.Command {
	var u userCommand
	command := &cobra.Command{
		Use:   "user",
		Short: "Manage private accounts",
		Long: `Manage private accounts in DATA_DIR. A running studio applies each change at once.
While an account exists, every request needs a credential; yours comes from ` + "`studio token`.",
	}
	add := u.newSubcommand("add NAME", "Add a user, and print the sign-in link", u.addUser)
	update := u.newSubcommand("update NAME", "Change the servers and assistants that a user may use", u.updateUser)
	for _, subcommand := range []*cobra.Command{add, update} {
		subcommand.Flags().StringSliceVar(&u.access.Servers, "servers", nil, "the `names` of the MCP servers that the user may use")
		subcommand.Flags().StringSliceVar(&u.access.Assistants, "assistants", nil, "the `names` of the assistants that the user may use")
	}
	command.AddCommand(add, update,
		u.newSubcommand("list", "List the users", u.listUsers),
		u.newSubcommand("revoke NAME", "Invalidate a user's key, and keep the user's data", u.revokeKey),
		u.newSubcommand("key NAME", "Replace a user's key, and print the new sign-in link", u.replaceKey),
		u.newSubcommand("remove NAME", "Remove a user, and erase the user's data", u.removeUser),
	)
	return command
}

func (u *userCommand) newSubcommand(usage, summary string, execute func(context.Context) error) *cobra.Command {
	return &cobra.Command{
		Use: usage, Short: summary, Args: cobra.ExactArgs(strings.Count(usage, " NAME")),
		RunE: func(cmd *cobra.Command, arguments []string) (err error) {
			u.config, err = config.Load()
			if err != nil {
				return err
			}
			studio, err := app.Open(cmd.Context(), u.config, version)
			if err != nil {
				return err
			}
			u.accounts, u.output, u.name = studio.Accounts, cmd.OutOrStdout(), strings.Join(arguments, "")
			return errors.Join(execute(cmd.Context()), studio.Close())
		},
	}
}

func (u *userCommand) addUser(ctx context.Context) error {
	isFirstUser := !u.accounts.HasUsers()
	user, key, err := u.accounts.Add(ctx, u.name, u.access)
	if err != nil {
		return err
	}
	u.printKey(user, key)
	if isFirstUser {
		fmt.Fprintln(u.output, "Every request now needs a credential. `studio token` prints your own link.")
	}
	return nil
}

func (u *userCommand) printKey(user record.User, key string) {
	fmt.Fprintf(u.output, "Sign-in link for %s, shown only once:\n  Link        %s\n  API key     %s\n  Servers     %s\n  Assistants  %s\n",
		user.Name, u.config.OwnerLink(key), key, formatNames(user.Servers), formatNames(user.Assistants))
}

func formatNames(names []string) string { return cmp.Or(strings.Join(names, ","), "none") }

func (u *userCommand) updateUser(ctx context.Context) error {
	if u.access.Servers == nil && u.access.Assistants == nil {
		return errors.New("give --servers or --assistants; an empty value grants none")
	}
	user, err := u.accounts.Update(ctx, u.name, u.access, false)
	if err != nil {
		return err
	}
	return u.printUsers(user)
}

func (u *userCommand) listUsers(ctx context.Context) error {
	users, err := u.accounts.List(ctx)
	if err != nil {
		return err
	}
	return u.printUsers(users...)
}

func (u *userCommand) printUsers(users ...record.User) error {
	table := tabwriter.NewWriter(u.output, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tKEY\tSERVERS\tASSISTANTS")
	for _, user := range users {
		keyState := "active"
		if user.IsRevoked {
			keyState = "revoked"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", user.Name, keyState, formatNames(user.Servers), formatNames(user.Assistants))
	}
	return table.Flush()
}

func (u *userCommand) revokeKey(ctx context.Context) error {
	user, err := u.accounts.Update(ctx, u.name, account.Access{}, true)
	if err != nil {
		return err
	}
	return u.printUsers(user)
}

func (u *userCommand) replaceKey(ctx context.Context) error {
	user, key, err := u.accounts.ReplaceKey(ctx, u.name)
	if err == nil {
		u.printKey(user, key)
	}
	return err
}

func (u *userCommand) removeUser(ctx context.Context) error {
	if err := u.accounts.Remove(ctx, u.name); err != nil {
		return err
	}
	fmt.Fprintf(u.output, "Removed %s, with all conversations, memories and assistants of that account.\n", u.name)
	if !u.accounts.HasUsers() && u.config.APIKey == "" {
		fmt.Fprintln(u.output, "No account is left, so requests need no credential again.")
	}
	return nil
}
