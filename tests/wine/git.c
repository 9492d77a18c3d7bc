/* Stands in for Git for Windows under Wine, by handing each call to git-bridge and so to this machine's git.
   Wine starts a Unix program but neither connects its pipes nor waits for it, so everything goes through files. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static void put_word(const wchar_t *word, FILE *file) {
    static char bytes[1 << 16];
    fwrite(bytes, 1, WideCharToMultiByte(CP_UTF8, 0, word, -1, bytes, sizeof bytes, NULL, NULL), file);
}

static void copy(FILE *from, FILE *to) {
    for (int byte; (byte = fgetc(from)) != EOF;) fputc(byte, to);
    fclose(from);
    fclose(to);
}

int wmain(int count, wchar_t **words) {
    wchar_t start[MAX_PATH], exchange[MAX_PATH], line[2 * MAX_PATH];
    for (int descriptor = 0; descriptor < 3; descriptor++) _setmode(descriptor, _O_BINARY);
    GetCurrentDirectoryW(MAX_PATH, start);
    swprintf(exchange, MAX_PATH, L"C:\\windows\\temp\\git-%lu-%llu", GetCurrentProcessId(), GetTickCount64());
    if (!CreateDirectoryW(exchange, NULL) || !SetCurrentDirectoryW(exchange)) return 128;

    FILE *arguments = fopen("arguments", "wb");
    put_word(start, arguments);
    for (int index = 1; index < count; index++) put_word(words[index], arguments);
    fclose(arguments);
    copy(stdin, fopen("input", "wb"));

    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    swprintf(line, 2 * MAX_PATH, L"bash \"%ls\"", BRIDGE);
    if (!CreateProcessW(L"Z:\\bin\\bash", line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &process)) return 128;

    FILE *ending;
    int status = 128;
    for (int waits = 0; !(ending = fopen("status", "r")); waits++) {
        if (waits == 10000) return status;
        Sleep(2);
    }
    fscanf(ending, "%d", &status);
    copy(fopen("output", "rb"), stdout);
    copy(fopen("errors", "rb"), stderr);
    return status;
}
