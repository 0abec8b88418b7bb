package mcp

import (
	"context"
	"errors"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/report"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

const (
	resourceScheme = version.Name + "://"
	manifestPrefix = resourceScheme + "runs/"
	manifestSuffix = "/manifest.json"
)

func init() { features = append(features, addResources) }

func addResources(s *service, srv *server.MCPServer) {
	addReport := func(name, mimeType, description string, write func(report.Grants, context.Context) (string, error)) {
		srv.AddResource(
			protocol.NewResource(resourceScheme+name, name, protocol.WithMIMEType(mimeType), protocol.WithResourceDescription(description)),
			s.resource(mimeType, func(ctx context.Context, g report.Grants, _ string) (string, error) { return write(g, ctx) }))
	}
	addReport("report.md", "text/markdown", "The newest 50 runs, with their ids and each scenario's trend", report.Grants.RecentMarkdown)
	addReport("report.html", "text/html", "The same as one page for a browser, with each run's evidence", report.Grants.RecentHTML)
	srv.AddResourceTemplate(
		protocol.NewResourceTemplate(manifestPrefix+"{run_id}"+manifestSuffix, "manifest",
			protocol.WithTemplateMIMEType("application/json"), protocol.WithTemplateDescription("A run's verdict, assertions and artifacts")),
		s.resource("application/json", func(_ context.Context, g report.Grants, uri string) (string, error) {
			return g.Manifest(strings.TrimSuffix(strings.TrimPrefix(uri, manifestPrefix), manifestSuffix))
		}))
}

// resource reads from the server's own project.
func (s *service) resource(
	mimeType string, read func(ctx context.Context, g report.Grants, uri string) (string, error),
) func(context.Context, protocol.ReadResourceRequest) ([]protocol.ResourceContents, error) {
	return func(ctx context.Context, request protocol.ReadResourceRequest) ([]protocol.ResourceContents, error) {
		root, err := project.Root(s.root)
		if err != nil {
			return nil, err
		}
		scope := grant.NewScope(ctx, root)
		text, err := read(ctx, grant.Issue[report.Grants](scope), request.Params.URI)
		if err := errors.Join(err, scope.Close()); err != nil {
			return nil, err
		}
		return []protocol.ResourceContents{protocol.TextResourceContents{URI: request.Params.URI, MIMEType: mimeType, Text: text}}, nil
	}
}
