// Package junit writes the XML test report that CI systems display.
package junit

import (
	"encoding/xml"
	"os"
	"time"
)

// A Case is one test.
type Case struct {
	// Class groups cases, as a class does in Java.
	Class, Name string
	Time        time.Duration
	// Failure and Skipped are one-line reasons. With neither, the case passed.
	Failure, Skipped string
	// Detail is the long form of the reason, such as a diff.
	Detail string
}

type xmlSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Suite   xmlSuite `xml:"testsuite"`
}

type xmlSuite struct {
	Name     string    `xml:"name,attr"`
	Tests    int       `xml:"tests,attr"`
	Failures int       `xml:"failures,attr"`
	Skipped  int       `xml:"skipped,attr"`
	Cases    []xmlCase `xml:"testcase"`
}

type xmlCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Seconds float64    `xml:"time,attr,omitempty"`
	Failure *xmlReason `xml:"failure"`
	Skipped *xmlReason `xml:"skipped"`
}

type xmlReason struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// WriteFile writes a report of one suite.
func WriteFile(path, name string, cases []Case) error {
	suite := xmlSuite{Name: name, Tests: len(cases)}
	for _, c := range cases {
		out := xmlCase{Class: c.Class, Name: c.Name, Seconds: float64(c.Time.Milliseconds()) / 1000}
		switch {
		case c.Failure != "":
			suite.Failures++
			out.Failure = &xmlReason{c.Failure, c.Detail}
		case c.Skipped != "":
			suite.Skipped++
			out.Skipped = &xmlReason{c.Skipped, c.Detail}
		}
		suite.Cases = append(suite.Cases, out)
	}
	text, err := xml.MarshalIndent(xmlSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+string(text)+"\n"), 0o666)
}
