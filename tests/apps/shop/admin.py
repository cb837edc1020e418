from django.contrib import admin

from .models import Customer, Order


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ("name", "email", "discount", "active")
    list_editable = ("discount",)
    search_fields = ("name",)
    actions = ("deactivate",)

    @admin.action(description="Deactivate selected customers")
    def deactivate(self, request, customers):
        self.message_user(request, f"{customers.update(active=False, discount=0)} deactivated.")


admin.site.register(Order)
