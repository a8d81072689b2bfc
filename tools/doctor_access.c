// SPDX-License-Identifier: MIT
/* Whether this user may open what a session needs. */
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hwcpc/events.h>

#include "doctor.h"

#define CAP_SYS_ADMIN_BIT	(1ull << 21)
#define CAP_PERFMON_BIT		(1ull << 38)
#define CAP_DAC_OVERRIDE_BIT	(1ull << 1)

#define READ_WRITE(class)	(S_IR##class | S_IW##class)

static bool is_mode(const char *mode)
{
	return !strcasecmp(getenv("HWCPC_MODE") ?: "", mode);
}

bool doctor_uses_module(void)
{
	return machine_has(MODULE_NODE) && !is_mode("no-module");
}

static uint64_t capabilities(void)
{
	return strtoull(machine_field("/proc/self/status", "CapEff:").text, NULL, 16);
}

bool doctor_has_perfmon(void)
{
	return capabilities() & (CAP_PERFMON_BIT | CAP_SYS_ADMIN_BIT);
}

/* A static program cannot call getgrgid(). */
static struct line group_name(gid_t group)
{
	FILE *file = machine_open("/etc/group");
	struct line line, name = line_of("%u", (unsigned int)group);
	char word[64], number[16];

	if (!file)
		return name;
	while (fgets(line.text, sizeof(line.text), file))
		if (sscanf(line.text, "%63[A-Za-z0-9._-]:%*[^:]:%15[0-9]", word, number) == 2 &&
		    !strcmp(number, name.text))
			name = line_of("%s", word);
	fclose(file);
	return name;
}

static void say_denied(const char *node, const struct stat *status)
{
	bool enforcing = !strcmp(machine_read("/sys/fs/selinux/enforce").text, "1");
	struct line group = group_name(status->st_gid);
	struct line fix = line_of("sudo hwcpc ...");

	if (enforcing && ((status->st_mode & READ_WRITE(OTH)) == READ_WRITE(OTH) ||
			  capabilities() & CAP_DAC_OVERRIDE_BIT)) {
		fix = line_of("%sdmesg | grep avc    # the rule that the policy lacks\n"
			      "%ssetenforce 0    # on a test device only, and 1 afterwards",
			      doctor_sudo(), doctor_sudo());
		doctor_say(LEVEL_FAULT, "access", fix.text, "SELinux forbids opening %s", node);
		return;
	}
	if (!*doctor_sudo())
		fix = line_of("adb root");
	else if (status->st_gid && (status->st_mode & READ_WRITE(GRP)) == READ_WRITE(GRP))
		fix = line_of("sudo usermod -aG %s \"$USER\"    # then log in again", group.text);
	else if (!strcmp(node, MODULE_NODE))
		fix = line_of("sudo hwcpc ...\n"
			      "# Or let the group render sample, and see what every process does on the GPU:\n"
			      "sudo ln -s /usr/share/hwcpc/60-hwcpc.rules /etc/udev/rules.d/ && sudo udevadm trigger\n"
			      "# Or do without the module:\n"
			      "export HWCPC_MODE=no-module");
	doctor_say(LEVEL_FAULT, "access", fix.text,
		   "this user may not open %s, which has mode %04o and group %s", node,
		   (unsigned int)status->st_mode & 0777, group.text);
}

static void check_node(const char *node)
{
	struct line path = machine_path(node);
	struct stat status = { 0 };

	if (!stat(path.text, &status) && !access(path.text, R_OK | W_OK))
		doctor_say(LEVEL_OK, "access", NULL, "this user may open %s", node);
	else
		say_denied(node, &status);
}

static bool hands_over(void)
{
	int features = machine_is_this_one() ? hwcpc_module_features() : -1;

	return is_mode("hand-over") || (features >= 0 && !(features & HWCPC_FEATURE_SELF_ATTACH));
}

void doctor_check_access(const struct nodes *nodes)
{
	if (!nodes->count)
		return;
	if (doctor_uses_module()) {
		check_node(MODULE_NODE);
		if (!hands_over())
			return;
		if (!doctor_has_perfmon())
			doctor_say(LEVEL_FAULT, "access", *doctor_sudo() ? "sudo hwcpc ..." : "adb root",
				   "handing the GPU over to the module needs CAP_PERFMON");
	}
	for (size_t i = 0; i < nodes->count; i++)
		check_node(nodes->paths[i].text);
}
