package main

import (
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
)

// highestVerbosity stops short of 8, at which client-go logs the Secrets and tokens that it reads.
const highestVerbosity = 7

func newLogger(out io.Writer, level, format string) (logr.Logger, error) {
	// logr's verbosity n is slog's level -n.
	levels := map[string]slog.Level{"error": slog.LevelError, "warn": slog.LevelWarn, "info": slog.LevelInfo, "debug": -1}
	least, named := levels[strings.ToLower(strings.TrimSpace(level))]
	if !named {
		verbosity, err := strconv.ParseUint(strings.TrimSpace(level), 10, 4)
		if err != nil {
			return logr.Logger{}, fmt.Errorf("--log-level=%s is not a level; use error, info, debug, or a number from 0 to 15", level)
		}
		least = -slog.Level(min(verbosity, highestVerbosity))
	}
	options := &slog.HandlerOptions{Level: least, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if level, ok := attr.Value.Any().(slog.Level); ok && attr.Key == slog.LevelKey && level < slog.LevelInfo {
			return slog.Any(slog.LevelKey, slog.LevelDebug)
		}
		return attr
	}}
	switch strings.ToLower(strings.TrimSpace(format)) {
	case "json":
		return logr.FromSlogHandler(slog.NewJSONHandler(out, options)), nil
	case "text":
		return logr.FromSlogHandler(slog.NewTextHandler(out, options)), nil
	default:
		return logr.Logger{}, fmt.Errorf("--log-format=%s is not a format; use json or text", format)
	}
}
