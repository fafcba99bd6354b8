/* Another project's program: sends two readings and prints their posterior. */
#include <bayesd/client.h>
#include <stdio.h>

int main(void) {
    bayesd_client *client = bayesd_open(NULL, NULL);
    double var = 1;
    bayesd_bytes summary;
    if (!client || !bayesd_add(client, &(bayesd_reading){.name = "a", .value = 1, .var = &var}) ||
        !bayesd_add(client, &(bayesd_reading){.name = "a", .value = 4, .var = &var}) ||
        !bayesd_ask(client, "get", "a", NULL, &summary))
        return 1;
    printf("%g %g\n", bayesd_number(summary, "mean", 0), bayesd_number(summary, "var", 0));
    return !bayesd_close(client, NULL);
}
