package personal

import "testing"

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"to Pat.Doe@post.invented-shop.de.":           "to [email address].",
		"/users?mail=pat%40invented-shop.de&x=1":      "/users?mail=[email address]&x=1",
		"card 4556 7375 8689 9855, paid":              "card [card number], paid",
		"ssn=219-09-9999":                             "ssn=[social security number]",
		"NL91 ABNA 0417 1643 00":                      "[bank account number]",
		"call +49 30 23125 678":                       "call [phone number]",
		"Authorization: Bearer a1b2c3d4e5f6g7h8i9j0k": "Authorization: [access token]",
	} {
		if got := Redact(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestLookalikesAreLeftAlone(t *testing.T) {
	for _, text := range []string{
		"a@example.com b@mail.example.org c@shop.test git@github.com logo@2x.png react@18.2.0",
		"4242 4242 4242 4242 and 4111111111111111 and 4556737586899856",
		"0.4556737586899855 and 4556737586899855.5", "id 1234-219-09-9999-77", "000-12-3456 123-45-6789",
		"2026-01-02T03:04:05+01:00", "+1 202 555 0143", "1e+1234567890", "DE89370400440532013000", "DE00370400440532013000",
	} {
		if got := Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("pat@invented-shop.de 219-09-9999 NL91ABNA0417164300 +49 30 23125 678")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Replace(text, func(_, value string) string { return value }); got != text {
			t.Errorf("%q became %q", text, got)
		}
	})
}
