#include "os/windows/owner.h"

#include <aclapi.h>
#include <sddl.h>

static union {
    TOKEN_USER token;
    char bytes[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} user;
static SECURITY_ATTRIBUTES private = {.nLength = sizeof private};

static BOOL CALLBACK find_user(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once, (void)parameter, (void)context;
    HANDLE token = NULL;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return FALSE;
    char *name = NULL;
    const bool is_known = GetTokenInformation(token, TokenUser, &user, sizeof user, &(DWORD){0}) &&
                          ConvertSidToStringSidA(user.token.User.Sid, &name);
    CloseHandle(token);
    if (!is_known)
        return FALSE;
    // All access for the user and the system, also to what a folder holds, and nothing inherited.
    char rules[256];
    snprintf(rules, sizeof rules, "D:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)", name);
    LocalFree(name);
    return ConvertStringSecurityDescriptorToSecurityDescriptorA(
        rules, SDDL_REVISION_1, &private.lpSecurityDescriptor, NULL);
}

SECURITY_ATTRIBUTES *private_security(void)
{
    static INIT_ONCE once;
    return InitOnceExecuteOnce(&once, find_user, NULL, NULL) ? &private : NULL;
}

static bool is_trusted(PSID who)
{
    // It owns the top of the system's drive.
    static const DWORD installer[] = {80,         956008885,  3418522649,
                                      1831038044, 1853292631, 2271478464};
    return EqualSid(who, user.token.User.Sid) || IsWellKnownSid(who, WinLocalSystemSid) ||
           IsWellKnownSid(who, WinBuiltinAdministratorsSid) ||
           (*GetSidSubAuthorityCount(who) == ARRAYSIZE(installer) &&
            memcmp(GetSidSubAuthority(who, 0), installer, sizeof installer) == 0);
}

int check_owner(HANDLE file, DWORD rights)
{
    if (!private_security())
        return last_error();
    PSID owner = NULL;
    ACL *list = NULL;
    void *descriptor = NULL;
    SetLastError(GetSecurityInfo(file, SE_FILE_OBJECT,
                                 OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                                 NULL, &list, NULL, &descriptor));
    if (!descriptor)
        return last_error();
    rights |= DELETE | WRITE_DAC | WRITE_OWNER | GENERIC_ALL;
    bool is_safe = owner && is_trusted(owner) && list; // Without a list, all is allowed.
    ACCESS_ALLOWED_ACE *rule = NULL;
    for (DWORD i = 0; is_safe && GetAce(list, i, (void **)&rule); i++)
        if (rule->Header.AceType != ACCESS_DENIED_ACE_TYPE &&
            !(rule->Header.AceFlags & INHERIT_ONLY_ACE) && rule->Mask & rights)
            is_safe =
                rule->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && is_trusted(&rule->SidStart);
    LocalFree(descriptor);
    return is_safe ? 0 : EPERM;
}
