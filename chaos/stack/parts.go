package stack

import "context"

// part is one choice for the queue, the ledger or the gateway.
type part struct {
	name string
	software
	// start sets the stack's node, URL and version for the part. image is "" for a process.
	start func(s *Stack, ctx context.Context, image string) error
}

// Locator gives the URL of a part, as reached at the address of its node or of a link to it.
type Locator func(address string) string

func names(parts []part) (list []string) {
	for _, p := range parts {
		list = append(list, p.name)
	}
	return list
}

func named(parts []part, name string) part {
	for _, p := range parts {
		if p.name == name {
			return p
		}
	}
	return part{}
}

func (s *Stack) startPart(ctx context.Context, p part) error {
	image, err := s.imageFor(ctx, p.software)
	if err != nil {
		return err
	}
	return p.start(s, ctx, image)
}
