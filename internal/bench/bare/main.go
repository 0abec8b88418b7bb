// Command bare is the benchmark's yardstick: the least MCP server on the three required libraries.
// Its one tool lists the newest runs of the ledger in the working directory.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"log"

	"github.com/invopop/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	_ "modernc.org/sqlite"
)

const recentRunsSQL = `SELECT r.id, r.status, r.started_at, r.finished_at, s.name, p.name
FROM runs r LEFT JOIN scenarios s ON s.id = r.scenario_id LEFT JOIN projects p ON p.id = r.project_id
WHERE r.deleted = 0 ORDER BY r.started_at DESC, r.rowid DESC LIMIT 10`

type question struct {
	Question string `json:"question"`
}

func main() {
	schema, err := json.Marshal((&jsonschema.Reflector{DoNotReference: true}).Reflect(question{}))
	if err != nil {
		log.Fatal(err)
	}
	srv := server.NewMCPServer("bare", "1")
	srv.AddTool(mcp.NewToolWithRawSchema("test-oracle", "Lists the newest runs", schema), recentRuns)
	if err := server.ServeStdio(srv); err != nil {
		log.Fatal(err)
	}
}

func recentRuns(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	db, err := sql.Open("sqlite", "file:.wicked-testing/wicked-testing.db?mode=rw")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, recentRunsSQL)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var runs [][6]string
	for rows.Next() {
		var r [6]string
		if err := rows.Scan(&r[0], &r[1], &r[2], &r[3], &r[4], &r[5]); err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return mcp.NewToolResultJSON(struct {
		Count int         `json:"count"`
		Rows  [][6]string `json:"rows"`
	}{len(runs), runs})
}
