package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	maxEventBytes  = 32 << 20
	reviewsPerPage = 100
	maxReviewPages = 30
	forgeTimeout   = 20 * time.Second
)

type account struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

type pullReview struct {
	User        account `json:"user"`
	State       string  `json:"state"`
	Commit      string  `json:"commit_id"`
	Association string  `json:"author_association"`
	Submitted   string  `json:"submitted_at"`
}

// pullEvent is the event that started a GitHub Actions job.
type pullEvent struct {
	Pull *struct {
		Number int     `json:"number"`
		User   account `json:"user"`
		Head   struct {
			SHA string `json:"sha"`
		} `json:"head"`
	} `json:"pull_request"`
	Review *pullReview `json:"review"`
}

// OnPullRequest reports whether this is CI's job for a pull request, where a review stands in for the terminal.
func OnPullRequest() bool {
	event, _ := pullRequestFromEnv()
	return event != nil
}

// pullRequestFromEnv gives nil outside a pull request's job. A review is never journalled, so an agent that sets
// these variables misleads nobody but itself.
func pullRequestFromEnv() (*pullEvent, error) {
	file := os.Getenv("GITHUB_EVENT_PATH")
	if os.Getenv("GITHUB_ACTIONS") != "true" || file == "" {
		return nil, nil
	}
	var event pullEvent
	if err := textfile.ReadJSON(file, maxEventBytes, &event); err != nil || event.Pull == nil {
		return nil, err
	}
	return &event, nil
}

// applyReview accepts the moved goalposts, which are what a reviewer of the commit can see.
func (c *check) applyReview(ctx context.Context, event *pullEvent) error {
	for _, change := range c.report.Waiting() {
		if change.code == CodeGoalpost {
			change.remedy = "have someone other than the author approve this very commit in a review, or " + change.remedy
		}
	}
	if err := c.isCheckoutOf(ctx, event.Pull.Head.SHA); err != nil {
		return err
	}
	reviews, err := event.reviews(ctx)
	if err != nil {
		return err
	}
	review := event.approving(reviews)
	if review == nil {
		return fmt.Errorf("nobody but the author, %s, has approved commit %s", event.Pull.User.Login, digest.Short(event.Pull.Head.SHA))
	}
	consent := person.Consent{By: review.User.Login, Via: "review of commit " + digest.Short(review.Commit)}
	for _, change := range c.report.Waiting() {
		if change.code == CodeGoalpost || change.code == CodeFloor {
			change.AcceptedBy = consent.By
			approval := Approval{ChangeID: change.ID, Summary: change.String(), Consent: consent}
			c.report.Approvals = append(c.report.Approvals, Approved{Approval: approval, Time: review.Submitted, Applies: true})
		}
	}
	return nil
}

// isCheckoutOf accepts the commit itself, and the merge of it that CI checks out.
func (c *check) isCheckoutOf(ctx context.Context, commit string) error {
	head, err := git.Resolve(ctx, c.root(), "HEAD")
	if err != nil {
		return err
	}
	if head != commit {
		object, err := git.Run(ctx, c.root(), "cat-file", "commit", head)
		header, _, _ := strings.Cut(string(object), "\n\n")
		if err != nil || head != os.Getenv("GITHUB_SHA") || !slices.Contains(strings.Split(header, "\n"), "parent "+commit) {
			return fmt.Errorf("the checkout is not the pull request's commit %s", digest.Short(commit))
		}
	}
	edits, err := git.Changed(ctx, c.root(), head)
	for _, edit := range edits {
		if slices.ContainsFunc(c.report.Waiting(), func(change *Change) bool { return change.Path == edit.Path }) {
			return fmt.Errorf("%s is not as it was committed", edit.Path)
		}
	}
	return err
}

// approving goes by each reviewer's last word. Anybody may review a public repository, so strangers do not count.
func (e *pullEvent) approving(reviews []pullReview) *pullReview {
	spoke := map[string]bool{strings.ToLower(e.Pull.User.Login): true, "": true}
	for _, review := range slices.Backward(reviews) {
		login, state := strings.ToLower(review.User.Login), strings.ToUpper(review.State)
		if spoke[login] || state == "COMMENTED" || state == "PENDING" {
			continue
		}
		spoke[login] = true
		known := slices.Contains([]string{"", "OWNER", "MEMBER", "COLLABORATOR"}, review.Association)
		if state == "APPROVED" && review.Commit == e.Pull.Head.SHA && known && review.User.Type != "Bot" && e.Pull.User.Login != "" {
			return &review
		}
	}
	return nil
}

// reviews asks the forge, which knows of dismissals. Without a token, only the event's own review is known.
func (e *pullEvent) reviews(ctx context.Context) (all []pullReview, err error) {
	api, token := os.Getenv("GITHUB_API_URL"), cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))
	if api == "" || token == "" {
		if e.Review == nil {
			return nil, errors.New("the reviews cannot be read without GITHUB_TOKEN; pass it to this step")
		}
		return []pullReview{*e.Review}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	for page := 1; page <= maxReviewPages; page++ {
		reviews, err := fetchReviews(ctx, token, fmt.Sprintf("%s/repos/%s/pulls/%d/reviews?per_page=%d&page=%d",
			strings.TrimSuffix(api, "/"), os.Getenv("GITHUB_REPOSITORY"), e.Pull.Number, reviewsPerPage, page))
		if all = append(all, reviews...); err != nil || len(reviews) < reviewsPerPage {
			return all, err
		}
	}
	return nil, fmt.Errorf("the pull request has more than %d reviews", maxReviewPages*reviewsPerPage)
}

func fetchReviews(ctx context.Context, token, url string) (reviews []pullReview, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept", "application/vnd.github+json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("asking for the reviews gave %s; the job needs the permission pull-requests: read", response.Status)
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxEventBytes)).Decode(&reviews)
	return reviews, err
}
