package imagetest

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "make the samples again")

func TestUpdateSamples(t *testing.T) {
	if !*update {
		t.Skip("runs only with -update; package diskimage checks the samples")
	}
	for sample, image := range map[Sample]string{
		NoCloudRockRidge:  ISO(t, "xorrisofs", "cidata", NoCloud(), "-r", "-no-pad"),
		NoCloudFAT12:      FAT(t, 12, "CIDATA", NoCloud()),
		NoCloudFAT32:      FAT(t, 32, "CIDATA", NoCloud()),
		ConfigDriveJoliet: ISO(t, "genisoimage", "config-2", ConfigDrive(), "-J", "-no-pad"),
		ConfigDriveFAT16:  FAT(t, 16, "CONFIG-2", ConfigDrive()),
	} {
		Run(t, "bzip2", "-9", image)
		packed, err := os.ReadFile(image + ".bz2")
		if err == nil {
			err = os.WriteFile("samples/"+string(sample)+".bz2", packed, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
