package wire

// MaxCharacters is how many characters a player may have.
const MaxCharacters = 8

// Character is the character that a player has selected.
type Character struct {
	Name string

	// Items and Progress are in order of name.
	Items, Progress []Item

	// Checkpoints names the activities that it has a checkpoint in, and All the player's characters.
	Checkpoints, All []string
}

// Item is an amount of one thing.
type Item struct {
	Name  string
	Count int64
}

func (m *Character) stream(s *Stream) {
	s.String(&m.Name, MaxName)
	Items(s, &m.Items)
	Items(s, &m.Progress)
	Names(s, &m.Checkpoints, MaxItems)
	Names(s, &m.All, MaxCharacters)
}

// Items streams a list of items. Journals hold them in the same form.
func Items(s *Stream, items *[]Item) {
	List(s, items, MaxItems, func(i *Item, s *Stream) {
		s.String(&i.Name, MaxName)
		Int(s, &i.Count)
	})
}
