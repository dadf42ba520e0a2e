package image

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func tempCache(t *testing.T) *Cache {
	t.Helper()
	t.Setenv("NETRENDER_LAB_CACHE", filepath.Join(t.TempDir(), "cache"))
	cache, err := OpenCache(nil)
	if err != nil {
		t.Fatal(err)
	}
	return cache
}

func TestEntryIsFilledOnce(t *testing.T) {
	cache := tempCache(t)
	var fills atomic.Int32
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			dir, err := cache.Entry(t.Context(), "a", func(dir string) error {
				fills.Add(1)
				time.Sleep(50 * time.Millisecond)
				return os.WriteFile(filepath.Join(dir, "file"), nil, 0o600)
			})
			if _, missing := os.Stat(filepath.Join(dir, "file")); err != nil || missing != nil {
				t.Error(err, missing)
			}
		})
	}
	users.Wait()
	if fills.Load() != 1 {
		t.Errorf("filled %d times", fills.Load())
	}
}

func TestFailedEntryIsNotKept(t *testing.T) {
	cache, broken := tempCache(t), errors.New("broken")
	if _, err := cache.Entry(t.Context(), "a", func(string) error { return broken }); !errors.Is(err, broken) {
		t.Fatalf("got %v", err)
	}
	// This is what a killed build leaves.
	if err := os.MkdirAll(filepath.Join(cache.Dir(), "a.partial", "junk"), 0o755); err != nil {
		t.Fatal(err)
	}
	dir, err := cache.Entry(t.Context(), "a", func(dir string) error { return os.Mkdir(filepath.Join(dir, "good"), 0o755) })
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) != 1 || entries[0].Name() != "good" {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestWaitingForAnEntryCanBeCancelled(t *testing.T) {
	cache := tempCache(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := cache.Entry(t.Context(), "a", func(string) error {
		_, err := cache.Entry(ctx, "a", func(string) error { return nil })
		return err
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestProgress(t *testing.T) {
	var shown strings.Builder
	p := &progress{cache: &Cache{progress: &shown}, title: "step"}
	fmt.Fprint(p, "I: using a folder\nI: extracting ar")
	fmt.Fprint(p, "chives...\n[99/341] a.o\n[100/341] b.o\n", strings.Repeat("noise\n", 100), "E: the cause\n")
	if want := "step: extracting archives\nstep: compiled 100 of 341 files\n"; shown.String() != want {
		t.Errorf("got %q, want %q", shown.String(), want)
	}
	if len(p.last) != keptLines || p.last[keptLines-1] != "E: the cause" {
		t.Errorf("kept %q", p.last)
	}
}
