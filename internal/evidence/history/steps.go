package history

// Steps names the routes of the prepare steps, in their order. A request's View is its position in one of the lists.
// A list is empty if there is at most one step, and it has no name.
type Steps struct {
	Link    []string `json:"link,omitempty"`
	PayLink []string `json:"pay_link,omitempty"`
}

// Of lists the steps of an action.
func (s Steps) Of(action Action) []string {
	switch action {
	case Link:
		return s.Link
	case PayLink:
		return s.PayLink
	}
	return nil
}

// IsZero reports that the names of the actions say everything.
func (s Steps) IsZero() bool { return len(s.Link)+len(s.PayLink) == 0 }

// Name is the name of a request's step, or "" if the name of its action says everything.
func (s Steps) Name(r *Request) string {
	if names := s.Of(r.Action); len(names) > 0 {
		return names[r.View]
	}
	return ""
}

// LeadsOn reports a prepare step that succeeded and is not the last. It does not say how the preparation ended.
func (s Steps) LeadsOn(r *Request) bool { return r.Outcome == Won && r.View < len(s.Of(r.Action))-1 }

// lists reports whether the history has the view or the step that a request refers to.
func (h *History) lists(r *Request) bool {
	if r.Action == View {
		return r.View < len(h.Views)
	}
	names := h.Steps.Of(r.Action)
	return len(names) == 0 || r.View < len(names)
}
