#include "recorder/program.h"

#include "recorder/text.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_INTERPRETERS 5
#define MAX_SEGMENTS 64
#define MAX_ENTRIES 1024
#define HEAD_SIZE 256 /* as much as the kernel reads of a script */

typedef struct {
	int file;
	ElfW(Ehdr) header;
} Elf;

static bool read_at(int file, void *to, size_t size, uint64_t offset)
{
	return offset <= INT64_MAX && pread(file, to, size, (off_t)offset) == (ssize_t)size;
}

static void read_text(int file, char *to, size_t size, uint64_t offset)
{
	ssize_t length = offset <= INT64_MAX ? pread(file, to, size - 1, (off_t)offset) : 0;
	to[length > 0 ? length : 0] = '\0';
}

/* Finds the next segment of a type, from `*index` on. */
static bool next_segment(const Elf *elf, unsigned type, unsigned *index, ElfW(Phdr) * segment)
{
	while (*index < elf->header.e_phnum && *index < MAX_SEGMENTS &&
	       read_at(elf->file, segment, sizeof *segment,
		       elf->header.e_phoff + (*index)++ * sizeof *segment))
		if (segment->p_type == type)
			return true;
	return false;
}

static bool find_loader(const Elf *elf, struct stat *loader)
{
	char path[HEAD_SIZE * 2];
	ElfW(Phdr) segment;
	if (!next_segment(elf, PT_INTERP, &(unsigned){0}, &segment))
		return false;
	read_text(elf->file, path, sizeof path, segment.p_offset);
	if (stat(path, loader) < 0)
		*loader = (struct stat){0};
	return true;
}

static bool is_own_loader(const struct stat *loader)
{
	static struct stat own;
	if (!own.st_ino) {
		Elf self = {.file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC)};
		if (read_at(self.file, &self.header, sizeof self.header, 0))
			find_loader(&self, &own);
		if (self.file >= 0)
			close(self.file);
	}
	return own.st_ino && own.st_ino == loader->st_ino && own.st_dev == loader->st_dev;
}

/* Go's runtime does not use the C library, even where it is linked with it. */
static bool is_go(const Elf *elf)
{
	ElfW(Shdr) names, section;
	const ElfW(Ehdr) *header = &elf->header;
	if (!read_at(elf->file, &names, sizeof names,
		     header->e_shoff + header->e_shstrndx * sizeof names))
		return false;
	for (unsigned i = 0; i < header->e_shnum && i < MAX_SEGMENTS; i++) {
		char name[sizeof ".go.buildinfo" + 1];
		if (!read_at(elf->file, &section, sizeof section,
			     header->e_shoff + i * sizeof section))
			return false;
		read_text(elf->file, name, sizeof name, names.sh_offset + section.sh_name);
		if (tia_equal(name, ".go.buildinfo"))
			return true;
	}
	return false;
}

static uint64_t offset_of(const Elf *elf, uint64_t address)
{
	ElfW(Phdr) segment;
	for (unsigned i = 0; next_segment(elf, PT_LOAD, &i, &segment);)
		if (address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	return 0;
}

static bool next_entry(const Elf *elf, const ElfW(Phdr) * dynamic, long tag, unsigned *index,
		       ElfW(Dyn) * entry)
{
	while (*index < MAX_ENTRIES &&
	       read_at(elf->file, entry, sizeof *entry,
		       dynamic->p_offset + (*index)++ * sizeof *entry) &&
	       entry->d_tag != DT_NULL)
		if (entry->d_tag == tag)
			return true;
	return false;
}

/* AddressSanitizer's shared runtime ends the program unless it is the first library. */
static bool needs_asan(const Elf *elf)
{
	ElfW(Phdr) dynamic;
	ElfW(Dyn) entry;
	if (!next_segment(elf, PT_DYNAMIC, &(unsigned){0}, &dynamic) ||
	    !next_entry(elf, &dynamic, DT_STRTAB, &(unsigned){0}, &entry))
		return false;
	uint64_t names = offset_of(elf, entry.d_un.d_ptr);
	for (unsigned i = 0; next_entry(elf, &dynamic, DT_NEEDED, &i, &entry);) {
		char name[sizeof "libclang_rt.asan"];
		read_text(elf->file, name, sizeof name, names + entry.d_un.d_val);
		if (tia_after(name, "libasan.so") || tia_equal(name, "libclang_rt.asan"))
			return true;
	}
	return false;
}

static TiaProgram inspect_elf(int file, const struct stat *info)
{
	Elf elf = {.file = file};
	struct stat loader;
	if (!read_at(file, &elf.header, sizeof elf.header, 0) ||
	    memcmp(elf.header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    elf.header.e_phentsize != sizeof(ElfW(Phdr)))
		return TIA_PROGRAM_UNFIT;
	if (!find_loader(&elf, &loader))
		return TIA_PROGRAM_DIRECT;
	if (!is_own_loader(&loader) || info->st_mode & (S_ISUID | S_ISGID) || needs_asan(&elf))
		return TIA_PROGRAM_UNFIT;
	return is_go(&elf) ? TIA_PROGRAM_DIRECT : TIA_PROGRAM_FITS;
}

static TiaProgram inspect(const char *path, void (*visit)(const char *path), int depth)
{
	struct stat info;
	if (visit)
		visit(path);
	if (depth > MAX_INTERPRETERS || stat(path, &info) < 0 || !S_ISREG(info.st_mode) ||
	    access(path, X_OK) < 0)
		return TIA_PROGRAM_ABSENT;
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return TIA_PROGRAM_UNFIT;
	char head[HEAD_SIZE];
	read_text(file, head, sizeof head, 0);
	bool is_script = tia_after(head, "#!");
	TiaProgram program = is_script ? TIA_PROGRAM_FITS : inspect_elf(file, &info);
	close(file);
	if (!is_script)
		return program;
	char *interpreter = head + 2 + strspn(head + 2, " \t");
	interpreter[strcspn(interpreter, " \t\n")] = '\0';
	return inspect(interpreter, visit, depth + 1);
}

TiaProgram tia_program_inspect(const char *path, void (*visit)(const char *path))
{
	return inspect(path, visit, 0);
}
