package studio

import (
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

const (
	pollEvery      = 150 * time.Millisecond
	heartbeatEvery = 5 * time.Second
	writeTimeout   = 30 * time.Second
)

// stream sends the events of every run from now on, whichever process drives it.
func (s *Studio) stream(w http.ResponseWriter, r *http.Request) {
	followers := map[crew.Folder]*crew.Follower{}
	follow := func(fromStart bool) {
		for _, repo := range s.allRepos() {
			for _, f := range crew.Folders(repo.Root) {
				if followers[f] == nil {
					followers[f] = f.Follow(fromStart)
				}
			}
		}
	}
	// Before the handshake, so that a client misses nothing that happens once it is connected.
	follow(false)
	// The guard has checked the origin.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	ctx := conn.CloseRead(r.Context())
	for beat := time.Now(); ctx.Err() == nil; time.Sleep(pollEvery) {
		follow(true)
		var news []crew.Event
		for f, follower := range followers {
			events, err := follower.Poll()
			if news = append(news, events...); err != nil {
				news = append(news, crew.Event{Type: "error", Session: f.ID(), Time: stamp.Now(), Reason: err.Error()})
			}
		}
		if time.Since(beat) > heartbeatEvery {
			beat, news = time.Now(), append(news, crew.Event{Type: "heartbeat", Time: stamp.Now()})
		}
		if send(ctx, conn, news) != nil {
			return
		}
	}
}

func send(ctx context.Context, conn *websocket.Conn, events []crew.Event) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	for _, e := range events {
		if err := wsjson.Write(ctx, conn, e); err != nil {
			return err
		}
	}
	return nil
}
