/* Files, written whole or not at all. Each call exits with a message if it fails. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* The folder above the one that holds this executable. */
const char *files_prefix(void);

bool files_is_folder(const char *path);
/* With its parents. */
void files_make_folder(const char *path);

void files_replace(const char *path, const char *text, size_t size);
/* The same, but the file that was there moves to `aside`, once the new one is written. */
void files_supersede(const char *path, const char *aside, const char *text, size_t size);
/* False if the name is taken by something else than this very text. */
bool files_create(const char *path, const char *text, size_t size);
