package input

import "errors"

type badInput struct{ error }

func (b badInput) Unwrap() error { return b.error }

// Bad marks an error, which may be nil, as a mistake in a flag or file that the user gave. Its text stays as it is.
func Bad(err error) error {
	if err == nil {
		return nil
	}
	return badInput{err}
}

// IsBad reports whether err is a Problems, or was marked by Bad.
func IsBad(err error) bool {
	return errors.As(err, new(Problems)) || errors.As(err, new(badInput))
}
