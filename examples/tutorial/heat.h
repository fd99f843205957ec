// What all stages of docs/tutorial.md share: the problem, a few shorthands, and the plain loop that
// checks their results.
#pragma once

#include <anydsl_runtime.h>

#include <math.h>
#include <stdio.h>

#ifndef PLATFORM
#define PLATFORM ANYDSL_OPENCL
#endif
#ifndef STEPS
#define STEPS 400
#endif
#ifndef SIZE
#define SIZE 256
#endif
enum { WIDTH = 2 * SIZE, HEIGHT = SIZE };

/// The result, inside a frame of one cell that stays at room temperature.
static float plate[HEIGHT + 2][WIDTH + 2];
static const float room = 20;

/// The torch draws most of a figure of eight.
static inline float torch_x(int step)
{
    return WIDTH * (0.5F + 0.38F * sinf(5.2F * (float)step / STEPS - 0.9F));
}

static inline float torch_y(int step)
{
    return HEIGHT * (0.5F + 0.3F * sinf(10.4F * (float)step / STEPS - 1.8F));
}

// ---- Shorthands ---------------------------------------------------------------------------------

/// A kernel's arguments, from their addresses.
#define ARGS(...)                                                                                  \
    &(anydsl_args_t)                                                                               \
    {                                                                                              \
        .data = (void *[]){__VA_ARGS__}, .count = sizeof(void *[]){__VA_ARGS__} / sizeof(void *)   \
    }

static inline void must(anydsl_status_t status)
{
    if (status != ANYDSL_OK) {
        fprintf(stderr, "%s\n", anydsl_last_error());
        exit(EXIT_FAILURE);
    }
}

/// The platform's usable device `number`, or its last if it has too few.
static inline int32_t find_device(int number)
{
    int32_t dev = ANYDSL_DEVICE(PLATFORM, 0); // If there is none, using this one says why.
    for (int index = 0; index < anydsl_device_count(PLATFORM) && number >= 0; index++) {
        if (anydsl_device_check_feature_support(ANYDSL_DEVICE(PLATFORM, index), "event")) {
            dev = ANYDSL_DEVICE(PLATFORM, index);
            number--;
        }
    }
    return dev;
}

// ---- The same in plain C ------------------------------------------------------------------------

static inline void plain_step(float u[][WIDTH + 2], int step)
{
    static float gain[HEIGHT + 2][WIDTH + 2];
    const float x = torch_x(step), y = torch_y(step);
    for (int j = 1; j <= HEIGHT; j++)
        for (int i = 1; i <= WIDTH; i++)
            gain[j][i] = u[j][i - 1] + u[j][i + 1] + u[j - 1][i] + u[j + 1][i] - 4 * u[j][i];
    for (int j = 1; j <= HEIGHT; j++) {
        for (int i = 1; i <= WIDTH; i++) {
            const float dx = (float)(i - 1) - x, dy = (float)(j - 1) - y;
            const float heat = 200 - (dx * dx + dy * dy);
            u[j][i] += 0.2F * gain[j][i];
            u[j][i] += heat > 0 ? heat : 0;
        }
    }
}

/// Writes `plate` to heat.pgm, with white for `hottest`.
static inline bool draw(float hottest)
{
    FILE *file = fopen("heat.pgm", "wb");
    if (!file)
        return false;
    fprintf(file, "P5 %d %d 255\n", WIDTH, HEIGHT);
    for (int j = 1; j <= HEIGHT; j++)
        for (int i = 1; i <= WIDTH; i++)
            fputc((int)(255 * (plate[j][i] - room) / (hottest - room)), file);
    return fclose(file) == 0;
}

/// Compares `plate` with the plain loop's after `steps`, and draws it. Gives the exit status.
static inline int check(int steps)
{
    static float u[HEIGHT + 2][WIDTH + 2];
    for (int j = 0; j < HEIGHT + 2; j++)
        for (int i = 0; i < WIDTH + 2; i++)
            u[j][i] = room;
    for (int step = 0; step < steps; step++)
        plain_step(u, step);

    int wrong = 0;
    float hottest = room;
    for (int j = 1; j <= HEIGHT; j++) {
        for (int i = 1; i <= WIDTH; i++) {
            // A device may round a multiplication and an addition as one.
            wrong += !(fabsf(plate[j][i] - u[j][i]) <= 1e-4F * u[j][i]);
            hottest = fmaxf(hottest, plate[j][i]);
        }
    }
    printf("up to %.0f degrees, %d wrong cells\n", hottest, wrong);
    if (wrong == 0 && !draw(hottest))
        perror("heat.pgm");
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
