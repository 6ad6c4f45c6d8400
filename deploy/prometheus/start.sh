#!/bin/sh
# Starts Prometheus with the first of Croupier's keys, since a scrape with no key gets no amounts.
# Prometheus reads a key only from a file, and Compose cannot write one into a read-only container.
set -eu
umask 077

file_text=$(cat "${CROUPIER_API_KEYS_FILE:-/dev/null}")
# A key is printable ASCII, so both `tr -cd` drop only spaces, carriage returns and a byte-order mark.
{
    printf '%s\n' "${CROUPIER_API_KEYS:-}" | tr , '\n' | tr -cd '!-~\n'
    printf '%s\n' "$file_text" | tr -cd '!-~\n' | sed '/^#/d'
} | sed '/^$/d' | head -n 1 >/dev/shm/croupier-key

# By default, Prometheus lets a page from any site read its answers.
exec prometheus --web.cors.origin='^$' "$@"
