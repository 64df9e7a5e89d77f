package wire

import (
	"slices"

	"sess/tree"
	"sess/tree/internal/picture"
)

// A Survey is what a passing look at an entry shows, before its provider is known. It spares a sound session a second reading.
type Survey struct {
	Images, MediaBytes int32
	Suspect            bool // some provider could object to the entry by itself
	Wide               bool // it has an image that is too wide for a crowd
	Served             bool // it has a half of a server tool's exchange
}

// A Surveyor takes surveys.
type Surveyor struct {
	finder
	suspect bool
	least   Kind // the first that counts
}

// NewSurveyor makes a surveyor for the entries of one agent.
func NewSurveyor(format tree.Format) *Surveyor {
	client := ClientOf(format)
	s := new(Surveyor)
	found := func(_ int, kind Kind, _ string) { s.suspect = s.suspect || kind >= s.least }
	s.finder = finder{Provider: strictest, client: client, found: found}
	return s
}

// SurveyContent is for a caller that renews ids and names anyway.
func (s *Surveyor) SurveyContent(messages []tree.Message) Survey {
	s.least = BadKey
	return s.Survey(messages)
}

// Survey looks at the messages of an entry.
func (s *Surveyor) Survey(messages []tree.Message) (survey Survey) {
	if s.client == nil {
		return survey
	}
	s.suspect = false
	for m := range messages {
		s.message(&messages[m])
		for n := range messages[m].Content {
			b := &messages[m].Content[n]
			survey.Served = survey.Served || isServerCall(b) || isServerResult(b)
			if isMedia(b) {
				survey.MediaBytes += int32(weight(b))
			}
			if b.Type == tree.Image {
				survey.Images++
				survey.Wide = survey.Wide || longerSide(b) > strictest.CrowdSide
			}
		}
	}
	survey.Suspect = s.suspect
	return survey
}

func isMedia(b *tree.Block) bool {
	return b.Type == tree.Image || (b.Holds() != "" && b.Type != tree.Text)
}

// weight is about how many bytes of a request a block takes.
func weight(b *tree.Block) int { return max(len(b.Text.Raw()), len(b.Stored.Raw())) }

// Weight is that of all the blocks of a message.
func Weight(m *tree.Message) (bytes int) {
	for i := range m.Content {
		bytes += weight(&m.Content[i])
	}
	return bytes
}

func longerSide(image *tree.Block) int {
	width, height, _ := picture.Size(image.Text.View())
	return max(width, height)
}

// Suspects narrows a window to the entries that [Request.Flaws] has to read, unless call ids repeat or a request was refused.
func (p *Provider) Suspects(window []int, surveyOf func(entry int) Survey) []int {
	var images, bytes int
	var wide, served, unsure bool
	for _, i := range window {
		survey := surveyOf(i)
		images += int(survey.Images)
		bytes += int(survey.MediaBytes)
		wide = wide || survey.Wide
		unsure = unsure || (survey.Suspect && survey.Images > 0) // its data may be kept elsewhere
		served = served || survey.Served
	}
	if served || exceeds(bytes+mostText, p.Bytes) {
		return window
	}
	counts := unsure || exceeds(images, p.Images) || (wide && exceeds(images, p.Crowd))
	return slices.DeleteFunc(slices.Clone(window), func(i int) bool {
		survey := surveyOf(i)
		return !survey.Suspect && (!counts || survey.MediaBytes == 0)
	})
}

func exceeds(n, limit int) bool { return limit > 0 && n > limit }
