/* This header includes all of the solver that needs no Python objects, so that training/playouts.c can use it too.
 * Each header in the list may use those before it. */

#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "position.h"
#include "regions.h"
#include "counts.h"
#include "wide.h"
#include "odds.h"
#include "endgame.h"
#include "tosses.h"
#include "pockets.h"
#include "features.h"
#include "network.h"
#include "candidates.h"
#include "look_ahead.h"
#include "guessing.h"
#include "games.h"
