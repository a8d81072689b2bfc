// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "module_file.h"

#define MAX_MODULE_BYTES	(256 << 20)
#define SIGNATURE_END		"~Module signature appended~\n"
#define DAMAGED			"it is cut short or damaged"

#ifdef __linux__
#include <elf.h>

static bool is_within(const struct module_file *module, uint64_t offset, uint64_t bytes)
{
	return offset <= module->bytes && bytes <= module->bytes - offset;
}

static bool is_narrow(const struct module_file *module)
{
	return module->data[EI_CLASS] == ELFCLASS32;
}

/* 0 past the end of the file. */
static uint64_t number_at(const struct module_file *module, uint64_t offset, size_t bytes)
{
	uint64_t number = 0;

	if (is_within(module, offset, bytes))
		memcpy(&number, module->data + offset, bytes);
	return number;
}

#define MEMBER(module, at, type, name) \
	number_at(module, (at) + offsetof(type, name), sizeof(((type *)0)->name))
/* A member of the structure at @at, in a file of either width. */
#define FIELD(module, at, type, name) (is_narrow(module) ? \
	MEMBER(module, at, Elf32_##type, name) : MEMBER(module, at, Elf64_##type, name))

struct section {
	uint64_t name, type, link, offset, bytes;
};

static bool read_section(const struct module_file *module, uint64_t index, struct section *section)
{
	size_t each = is_narrow(module) ? sizeof(Elf32_Shdr) : sizeof(Elf64_Shdr);
	uint64_t at = FIELD(module, 0, Ehdr, e_shoff) + index * each;

	*section = (struct section){
		FIELD(module, at, Shdr, sh_name), FIELD(module, at, Shdr, sh_type),
		FIELD(module, at, Shdr, sh_link), FIELD(module, at, Shdr, sh_offset),
		FIELD(module, at, Shdr, sh_size)
	};
	return is_within(module, at, each) &&
	       (section->type == SHT_NOBITS || is_within(module, section->offset, section->bytes));
}

/* The file is followed by a NUL, so every string ends. */
static const char *string_at(const struct module_file *module, const struct section *strings,
			     uint64_t offset)
{
	return strings->type != SHT_NOBITS && offset < strings->bytes ?
	       module->data + strings->offset + offset : "";
}

static const char *find_info(const struct module_file *module, const struct section *info,
			     const char *key)
{
	for (uint64_t at = 0; info->type != SHT_NOBITS && at < info->bytes;) {
		const char *entry = string_at(module, info, at);

		if (!strncmp(entry, key, strlen(key)))
			return entry + strlen(key);
		at += strlen(entry) + 1;
	}
	return NULL;
}

static bool read_imports(struct module_file *module, const struct section *symbols)
{
	size_t each = is_narrow(module) ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym);
	size_t count = symbols->bytes / each;
	struct section names;

	if (module->imports.items || !read_section(module, symbols->link, &names))
		return false;
	module->imports.items = must(calloc(count + 1, sizeof(*module->imports.items)));
	for (size_t i = 0; i < count; i++) {
		uint64_t at = symbols->offset + i * each;
		const char *name = string_at(module, &names, FIELD(module, at, Sym, st_name));

		/* x86's loader ignores that one. */
		if (*name && FIELD(module, at, Sym, st_shndx) == SHN_UNDEF &&
		    ELF64_ST_BIND(FIELD(module, at, Sym, st_info)) != STB_WEAK &&
		    strcmp(name, "_GLOBAL_OFFSET_TABLE_"))
			module->imports.items[module->imports.count++] = name;
	}
	return true;
}

static const char *parse(struct module_file *module)
{
	struct section names, section;
	uint64_t machine;

	if (module->bytes < sizeof(Elf64_Ehdr) || memcmp(module->data, ELFMAG, SELFMAG) ||
	    module->data[EI_DATA] != ELFDATA2LSB || FIELD(module, 0, Ehdr, e_type) != ET_REL)
		return "it is not a kernel module";
	machine = FIELD(module, 0, Ehdr, e_machine);
	module->architecture = machine == EM_AARCH64 ? "aarch64" : machine == EM_X86_64 ? "x86_64" :
			       machine == EM_ARM ? "arm" : NULL;
	if (!read_section(module, FIELD(module, 0, Ehdr, e_shstrndx), &names))
		return DAMAGED;
	for (uint64_t i = 0; i < FIELD(module, 0, Ehdr, e_shnum); i++) {
		if (!read_section(module, i, &section) ||
		    (section.type == SHT_SYMTAB && !read_imports(module, &section)))
			return DAMAGED;
		if (module->vermagic || strcmp(string_at(module, &names, section.name), ".modinfo"))
			continue;
		module->name = find_info(module, &section, "name=");
		module->vermagic = find_info(module, &section, "vermagic=");
	}
	if (!module->vermagic)
		return "it is not a kernel module";
	module->is_signed = !memcmp(module->data + module->bytes - strlen(SIGNATURE_END),
				    SIGNATURE_END, strlen(SIGNATURE_END));
	return module->imports.items ? NULL : "its symbols have been stripped";
}
#else
static const char *parse(struct module_file *module)
{
	return "modules can be read only on Linux";
}
#endif

static const char *compression_of(const char *data)
{
	static const char *const magics[][2] = {
		{ "\x1f\x8b", "gzip" }, { "\3757zXZ", "xz" }, { "\x28\xb5\x2f\xfd", "zstd" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(magics); i++)
		if (!strncmp(data, magics[i][0], strlen(magics[i][0])))
			return magics[i][1];
	return NULL;
}

const char *module_file_open(struct module_file *module, const char *path)
{
	struct stat status;
	FILE *file;

	*module = (struct module_file){ 0 };
	if (stat(path, &status))
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "it is not a file";
	if (status.st_size > MAX_MODULE_BYTES)
		return "it is over 256 MiB";
	file = fopen(path, "re");
	if (!file)
		return strerror(errno);
	module->data = must(calloc(status.st_size + 1, 1));
	module->bytes = fread(module->data, 1, status.st_size, file);
	fclose(file);
	module->compression = compression_of(module->data);
	return module->compression ? NULL : parse(module);
}

void module_file_close(struct module_file *module)
{
	free(module->imports.items);
	free(module->data);
}
