// SPDX-License-Identifier: MIT
/* Whether the module is loaded and, if it is not, whether the kernel would take it. */
#include <ctype.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor.h"
#include "module_file.h"

#define EXPORT_PREFIX	" __ksymtab_"
#define MOST_NAMED	8
#define WITHOUT_MODULE	"sampling has no direct dump, no jobs and no perf events, and keeps an Adreno awake"

/* One module file against the kernel. */
struct fitting {
	struct module_file module;
	struct line path;	/* as it is shown */
	enum level level;	/* of what stops it from loading */
	bool refused;
};

static struct line release;

static struct line quoted(const char *word)
{
	struct line line = { "'" };
	bool plain = true;

	for (const char *at = word; *at; at++) {
		plain &= isalnum((unsigned char)*at) || strchr("/._+-", *at);
		line = *at == '\'' ? line_of("%s'\\''", line.text) : line_of("%s%c", line.text, *at);
	}
	return plain ? line_of("%s", word) : line_of("%s'", line.text);
}

static bool has_dkms_source(void)
{
	return *machine_find_first("/usr/src/hwcpc-*/dkms.conf").text;
}

static bool has_headers(void)
{
	return machine_has(line_of("/lib/modules/%s/build/Makefile", release.text).text);
}

static struct line build_command(void)
{
	struct line headers = { "" };

	if (!*doctor_sudo())
		return line_of("make android KDIR=DIRECTORY    # the build of this device's kernel");
	if (!has_headers())
		headers = line_of("sudo apt install linux-headers-%s    # or the board vendor's headers\n",
				  quoted(release.text).text);
	if (has_dkms_source())
		return line_of("%ssudo dkms autoinstall -k %s && sudo modprobe hwcpc", headers.text,
			       quoted(release.text).text);
	return line_of("%smake module && sudo insmod hwcpc.ko    # in hwcpc's source", headers.text);
}

static void check_kernel(void)
{
	char *end;
	unsigned long major = strtoul(release.text, &end, 10);
	unsigned long minor = *end ? strtoul(end + 1, NULL, 10) : 0;

	if (!*release.text)
		doctor_say(LEVEL_NOTE, "kernel", NULL, "its version is not known");
	else if (major < 5 || (major == 5 && minor < 10))
		doctor_say(LEVEL_WARNING, "kernel", "# Boot Linux 5.10 or later",
			   "Linux %s is older than 5.10, which the module needs", release.text);
	else
		doctor_say(LEVEL_OK, "kernel", NULL, "Linux %s, %s its headers", release.text,
			   has_headers() ? "with" : "without");
}

static void check_architecture(struct fitting *fitting)
{
	struct line running = machine_read("/proc/sys/kernel/arch");
	const char *built = fitting->module.architecture;
	struct utsname names;

	if (!*running.text && machine_is_this_one() && !uname(&names))
		running = line_of("%s", names.machine);
	/* That is a 64-bit kernel's name for itself to a 32-bit system. */
	if (!built || !*running.text || !strcmp(running.text, "armv8l") ||
	    !strncmp(running.text, built, strlen(built)))
		return;
	fitting->refused = true;
	doctor_say(fitting->level, "module", build_command().text,
		   "%s was built for %s, and this kernel is for %s", fitting->path.text, built,
		   running.text);
}

static void check_release(struct fitting *fitting)
{
	const char *vermagic = fitting->module.vermagic;
	struct line built = line_of("%.*s", (int)strcspn(vermagic, " "), vermagic);
	/* With those, the kernel compares the symbols' checksums in place of the release. */
	bool has_checksums = strstr(vermagic, " modversions");

	if (!*release.text || !strcmp(built.text, release.text))
		return;
	fitting->refused |= !has_checksums;
	doctor_say(has_checksums ? LEVEL_WARNING : fitting->level, "module", build_command().text,
		   "%s was built for Linux %s, and this is %s%s", fitting->path.text, built.text,
		   release.text,
		   has_checksums ? ": it loads only if its symbols' versions are the same in both" : "");
}

/* Takes the kernel's exports out of @imports. False if the kernel does not list them. */
static bool strike_exported(struct words *imports)
{
	FILE *file = machine_open("/proc/kallsyms");
	bool listed = false;
	struct line line;

	if (!file)
		return false;
	while (fgets(line.text, sizeof(line.text), file)) {
		char *name = strstr(line.text, EXPORT_PREFIX);

		if (!name)
			continue;
		/* A module's are followed by its name in brackets. */
		listed |= !strchr(name, '[');
		name += strlen(EXPORT_PREFIX);
		name[strcspn(name, " \t\r\n")] = '\0';
		for (size_t i = 0; i < imports->count; i++)
			if (!strcmp(imports->items[i], name))
				imports->items[i--] = imports->items[--imports->count];
	}
	fclose(file);
	return listed;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void check_imports(struct fitting *fitting)
{
	struct words *missing = &fitting->module.imports;
	struct line names = { "" }, fix;
	bool self_attaches = false;

	/* The Android build has no such import. */
	for (size_t i = 0; i < missing->count; i++)
		self_attaches |= !strcmp(missing->items[i], "filp_open");
	if (!strike_exported(missing)) {
		doctor_say(LEVEL_NOTE, "exports", NULL,
			   "not checked: /proc/kallsyms is closed to this user, or lists no exports without CONFIG_KALLSYMS_ALL");
		return;
	}
	if (!missing->count) {
		doctor_say(LEVEL_OK, "exports", NULL, "the kernel exports all that the module imports");
		return;
	}
	qsort(missing->items, missing->count, sizeof(*missing->items), compare_names);
	for (size_t i = 0; i < missing->count && i < MOST_NAMED; i++)
		names = line_of("%s%s%s", names.text, i ? ", " : "", missing->items[i]);
	if (missing->count > MOST_NAMED)
		names = line_of("%s and %zu more", names.text, missing->count - MOST_NAMED);
	fix = line_of("make android KDIR=DIRECTORY    # the build of this kernel%s", self_attaches ?
		      "; it imports only what Android's generic kernels export" :
		      "\n# If that is how it was built, add the names to the kernel's list of symbols, or do without the module");
	fitting->refused = true;
	doctor_say(fitting->level, "exports", fix.text, "the kernel does not export %s, which %s imports",
		   names.text, fitting->path.text);
}

static void check_signature(struct fitting *fitting)
{
	struct line lockdown = machine_read("/sys/kernel/security/lockdown"), fix;
	bool locked = *lockdown.text && !strstr(lockdown.text, "[none]");
	const char *why = locked ? "is locked down" : "enforces signatures";

	if (!locked && strcmp(machine_read("/sys/module/module/parameters/sig_enforce").text, "Y"))
		return;
	fix = line_of("sudo mokutil --import /var/lib/dkms/mok.pub    # once, then reboot");
	if (fitting->module.is_signed || fitting->module.compression) {
		doctor_say(LEVEL_NOTE, "signing", fix.text,
			   "the kernel %s, so it must trust the key that signed %s", why,
			   fitting->path.text);
		return;
	}
	fix = line_of("sudo /lib/modules/\"$(uname -r)\"/build/scripts/sign-file sha256 /var/lib/dkms/mok.key /var/lib/dkms/mok.pub %s\n%s",
		      quoted(fitting->path.text).text, fix.text);
	fitting->refused = true;
	doctor_say(fitting->level, "signing", fix.text, "the kernel %s, and %s is not signed", why,
		   fitting->path.text);
}

/* Returns whether nothing was found that would stop it from loading. */
static bool check_file(const char *path, const char *shown, enum level level)
{
	struct fitting fitting = { .path = line_of("%s", shown), .level = level };
	const struct module_file *module = &fitting.module;
	const char *error = module_file_open(&fitting.module, path);

	if (!error && module->name && strcmp(module->name, "hwcpc"))
		error = "it is another module";
	if (error) {
		fitting.refused = true;
		doctor_say(level, "module", build_command().text, "%s is of no use: %s", shown, error);
	} else if (module->compression) {
		doctor_say(LEVEL_NOTE, "module",
			   line_of("%s -dc <%s >unpacked.ko && hwcpc doctor --module unpacked.ko",
				   module->compression, quoted(shown).text).text,
			   "%s is compressed, so its kernel and imports were not checked", shown);
		check_signature(&fitting);
	} else {
		check_architecture(&fitting);
		check_release(&fitting);
		/* Another kernel's symbols would only mislead. */
		if (!fitting.refused)
			check_imports(&fitting);
		check_signature(&fitting);
	}
	module_file_close(&fitting.module);
	return !fitting.refused;
}

/* Where modprobe looks, and where DKMS and kbuild install. */
static struct line find_installed(const char *kernel)
{
	static const char *const places[] = { "updates/dkms", "updates", "extra", "." };
	struct line path = { "" };

	for (size_t i = 0; !*path.text && i < ARRAY_SIZE(places); i++)
		path = machine_find_first(line_of("/lib/modules/%s/%s/hwcpc.ko*", kernel,
						  places[i]).text);
	return path;
}

static void say_absent(void)
{
	struct line other = find_installed("*");
	struct line log = machine_find_first("/var/lib/dkms/hwcpc/*/build/make.log");
	struct line state = line_of("not loaded or installed");

	if (*log.text)
		state = line_of("not installed: DKMS did not finish building it, and its log is %s",
				log.text);
	else if (*other.text)
		state = line_of("not installed for Linux %s, only as %s", release.text, other.text);
	else if (has_dkms_source())
		state = line_of("not installed: DKMS has its source, and has not built it for Linux %s",
				release.text);
	doctor_say(LEVEL_WARNING, "module", build_command().text, "%s. Without it " WITHOUT_MODULE,
		   state.text);
}

static void check_unloaded(const char *file)
{
	struct line installed = find_installed(release.text), fix;
	enum level level = file ? LEVEL_FAULT : LEVEL_WARNING;
	bool fits;

	if (!file && !*installed.text && machine_is_this_one() && !access("hwcpc.ko", F_OK))
		file = "./hwcpc.ko";
	if (!file && !*installed.text) {
		say_absent();
		return;
	}
	fits = check_file(file ?: machine_path(installed.text).text, file ?: installed.text, level);
	fix = file ? line_of("%sinsmod %s", doctor_sudo(), quoted(file).text) :
		     line_of("%smodprobe hwcpc", doctor_sudo());
	if (!strcmp(machine_read("/proc/sys/kernel/modules_disabled").text, "1")) {
		fits = false;
		doctor_say(level, "module", "# Reboot, and load it before that is set",
			   "kernel.modules_disabled is 1, so no module can be loaded");
	}
	doctor_say(LEVEL_WARNING, "module", fits ? fix.text : NULL,
		   "not loaded. Without it " WITHOUT_MODULE);
}

void doctor_check_module(const char *file)
{
	struct utsname names;

	release = machine_read("/proc/sys/kernel/osrelease");
	if (machine_is_this_one() && !uname(&names))
		release = line_of("%s", names.release);
	check_kernel();

	if (!machine_has("/sys/module/hwcpc") && !machine_has(MODULE_NODE)) {
		check_unloaded(file);
		return;
	}
	if (machine_has(MODULE_NODE))
		doctor_say(LEVEL_OK, "module", NULL, "loaded");
	else
		doctor_say(LEVEL_WARNING, "module",
			   line_of("%smknod -m 600 " MODULE_NODE " c $(tr : ' ' </sys/class/misc/hwcpc/dev)\n"
				   "# In a container, pass it in: --device " MODULE_NODE,
				   doctor_sudo()).text,
			   "loaded, but there is no " MODULE_NODE ". Without it " WITHOUT_MODULE);
	if (file)
		check_file(file, file, LEVEL_FAULT);
}
