// Package skirmish is the stock game: a top-down co-op shooter.
package skirmish

//go:generate go run ../codegen/gen skirmish.schema
