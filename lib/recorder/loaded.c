#include "recorder/loaded.h"

#include "recorder/files.h"
#include "recorder/guard.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>

#if __ELF_NATIVE_CLASS == 64
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

static TiaTable named;

void tia_loaded_by_name(const char *path)
{
	if (!path || !strchr(path, '/'))
		return;
	tia_table_get(&named, path, sizeof(bool));
	TiaCaller caller = tia_caller(0);
	/* The plugin knows better what an extension module stands for. */
	if (!(caller.marks & TIA_MARK_LOADS))
		tia_file_use_by(&caller, TIA_USE_READ, AT_FDCWD, path);
}

static bool is_recorder(const struct dl_phdr_info *object)
{
	return tia_equal(object->dlpi_name, tia_self.library);
}

static int see_object(struct dl_phdr_info *object, size_t size, void *data)
{
	(void)size, (void)data;
	const TiaCaller loader = {.owner = TIA_BY_LIBRARY};
	const char *path = object->dlpi_name;
	TIA_OBSERVE ()
		if (strchr(path, '/') && !is_recorder(object) && !tia_table_get(&named, path, 0))
			tia_file_use_by(&loader, TIA_USE_READ, AT_FDCWD, path);
	return 0;
}

void tia_loaded_see_all(void)
{
	dl_iterate_phdr(see_object, NULL);
}

static const ElfW(Dyn) * dynamic_section(const struct dl_phdr_info *object)
{
	for (int i = 0; i < object->dlpi_phnum; i++)
		if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
			/* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives numbers */
			return (const void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
	return NULL;
}

static ElfW(Addr) value_of(const ElfW(Dyn) * entry, long tag)
{
	while (entry->d_tag != DT_NULL && entry->d_tag != tag)
		entry++;
	return entry->d_tag == tag ? entry->d_un.d_ptr : 0;
}

/* On some machines, the loader leaves the addresses in that section relative. */
static const char *address_of(const struct dl_phdr_info *object, const ElfW(Dyn) * dynamic,
			      long tag)
{
	ElfW(Addr) value = value_of(dynamic, tag);
	return (const char *)(value && value < object->dlpi_addr ? value + object->dlpi_addr
								 : value);
}

static int refers_to_environ(struct dl_phdr_info *object, size_t size, void *data)
{
	(void)size, (void)data;
	const ElfW(Dyn) *dynamic = dynamic_section(object);
	if (!dynamic || is_recorder(object) || object->dlpi_addr == getauxval(AT_BASE) ||
	    tia_ends_with(object->dlpi_name, "/libc.so.6"))
		return 0;
	bool has_addends = value_of(dynamic, DT_RELA);
	const char *relocations = address_of(object, dynamic, has_addends ? DT_RELA : DT_REL);
	const char *names = address_of(object, dynamic, DT_STRTAB);
	const ElfW(Sym) *symbols = (const void *)address_of(object, dynamic, DT_SYMTAB);
	size_t step = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
	size_t end = value_of(dynamic, has_addends ? DT_RELASZ : DT_RELSZ);
	/* The first ones have no symbol. */
	for (size_t at = step * value_of(dynamic, has_addends ? DT_RELACOUNT : DT_RELCOUNT);
	     relocations && at < end; at += step) {
		const ElfW(Rel) *relocation = (const void *)(relocations + at);
		const char *name = names + symbols[SYMBOL_OF(relocation->r_info)].st_name;
		if (tia_equal(name + strspn(name, "_"), "environ"))
			return 1;
	}
	return 0;
}

bool tia_loaded_walks_environment(void)
{
	return dl_iterate_phdr(refers_to_environ, NULL);
}
