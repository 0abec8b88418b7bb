package testreport

import (
	"cmp"
	"strings"
	"time"
)

func readXUnit(document *element) *Report {
	report, admitted, collection := &Report{Format: XUnit}, 0, ""
	document.walk(func(e *element) {
		switch e.name {
		case "assembly":
			admitted = max(admitted, e.number("failed"), e.number("errors"))
			report.noteTime(e.attrs["run-date"] + "T" + e.attrs["run-time"])
		case "collection", "class":
			collection = e.attrs["name"]
		case "error":
			report.addProblem(cmp.Or(e.attrs["name"], "the run"), e.textAt("failure", "message"), "")
		case "test":
			c := Case{
				Suite: collection, Class: e.attrs["type"], Name: e.attrs["name"], File: e.attrs["source-file"],
				Status: dotnetStatus(e.attrs["result"]), Attempts: 1, Duration: seconds(e.attrs["time"]),
			}
			c.explain(cmp.Or(e.textAt("failure", "message"), e.textAt("reason")), e.textAt("failure", "stack-trace"))
			report.Cases = append(report.Cases, c)
		}
	})
	report.doubtHeader(admitted)
	return report
}

func readTRX(document *element) *Report {
	report, admitted, classes := &Report{Format: TRX}, 0, trxClasses(document)
	document.walk(func(e *element) {
		switch e.name {
		case "Times":
			report.noteTime(e.attrs["start"])
		case "ResultSummary":
			switch e.attrs["outcome"] {
			case "Failed", "Error", "Aborted", "Timeout":
				admitted++
			}
		case "UnitTestResult":
			c := Case{
				Class: classes[e.attrs["testId"]], Name: e.attrs["testName"], Host: e.attrs["computerName"],
				Status: dotnetStatus(e.attrs["outcome"]), Attempts: 1, Duration: clockDuration(e.attrs["duration"]),
			}
			c.explain(e.textAt("Output", "ErrorInfo", "Message"), e.textAt("Output", "ErrorInfo", "StackTrace"))
			report.Cases = append(report.Cases, c)
		}
	})
	report.doubtHeader(admitted)
	return report
}

// trxClasses maps each test id to its class.
func trxClasses(document *element) map[string]string {
	classes := map[string]string{}
	document.walk(func(e *element) {
		for _, child := range e.children {
			if e.name == "UnitTest" && child.name == "TestMethod" {
				classes[e.attrs["id"]], _, _ = strings.Cut(child.attrs["className"], ",")
			}
		}
	})
	return classes
}

// dotnetStatus takes any word that it does not know (Timeout, Aborted, none at all) for an error.
func dotnetStatus(word string) Status {
	switch strings.ToLower(word) {
	case "pass", "passed":
		return Passed
	case "fail", "failed":
		return Failed
	case "skip", "skipped", "notrun", "notexecuted", "inconclusive", "pending":
		return Skipped
	}
	return Errored
}

// clockDuration reads "00:01:02.5".
func clockDuration(text string) (total time.Duration) {
	for _, part := range strings.SplitN(text, ":", 3) {
		total = total*60 + seconds(part)
	}
	return total
}
