// Package netrender turns a cloud's network description into the files that a
// Linux network back end reads.
//
// The job has four steps. [Parse] reads any input format into a
// [model.Config]. [Probe] chooses a back end for a distro, an image or the
// running machine. [Render] makes that back end's files, and warns of each
// setting that they cannot hold. [Install] writes them into the root. None of
// them brings the network up.
package netrender
